#include "relay.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/process.hpp>
#include <lathe/engine/channel.hpp>
#include <lathe/engine/protocol.hpp>
#include <lathe/engine/relay_protocol.hpp>

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace lathe::worker {
namespace fs = std::filesystem;
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// The files that engines have sent, by content id, so that each travels once. It only ever saves time.
class FileCache {
public:
    [[nodiscard]] std::optional<Bytes> find(const std::string& id) const {
        try {
            if (Bytes bytes = read_file(directory_ / id); content_id(bytes.view()) == id) {
                touch_file(directory_ / id);
                return bytes;
            }
        } catch (const Error&) {
            // The engine is asked.
        }
        return std::nullopt;
    }

    void keep(const Bytes& bytes) const {
        std::error_code failure;
        fs::create_directories(directory_, failure);
        // Hosts are often shared, and these are the user's sources and data.
        fs::permissions(directory_, fs::perms::owner_all, failure);
        try {
            if (!failure && bytes.size() <= quota) {
                write_file(directory_ / content_id(bytes.view()), {bytes.text()}, Durability::cache);
                trim_directory(directory_, quota);
            }
        } catch (const Error&) {
            // It travels again next time.
        }
    }

private:
    static constexpr std::uintmax_t quota = BlobStore::default_quota;

    fs::path directory_ = cache_directory() / "received";
};

/// The way to the engine, for any thread. It beats while a request is open.
class Uplink {
public:
    explicit Uplink(const Channel& channel) : channel_(channel) {}

    void open_request() {
        const std::scoped_lock lock(mutex_);
        open_ = true;
        waits_for_engine_ = false;
        heard_ = Clock::now();
    }

    void send(const Message& message) {
        const std::scoped_lock lock(mutex_);
        const std::string kind = message.kind();
        write(message);
        waits_for_engine_ = waits_for_engine_ || kind == "need";
        heard_ = kind == "status" ? Clock::now() : heard_;
        open_ = open_ && (kind == "status" || kind == "partial" || kind == "need" || kind == "printed");
    }

private:
    void write(const Message& message) const {
        try {
            channel_.send(message.header, message.payload);
        } catch (const ChannelClosed&) {
            // The thread that reads from the engine finds that out too.
        }
    }

    void beat(const std::stop_token& stop) {
        std::unique_lock lock(mutex_);
        while (!std::condition_variable_any().wait_for(lock, stop, 500ms, [&] { return stop.stop_requested(); })) {
            if (open_) {
                const std::chrono::duration<double> quiet = Clock::now() - heard_;
                write({{{"kind", "beat"}, {"quiet", waits_for_engine_ ? 0 : quiet.count()}}});
            }
        }
    }

    const Channel& channel_;
    std::mutex mutex_;
    bool open_ = false;
    bool waits_for_engine_ = false;
    Clock::time_point heard_;
    std::jthread beater_{[this](const std::stop_token& stop) { beat(stop); }};
};

/// A worker, and the thread that passes on what it says.
class Child {
public:
    Child(const std::string& host, Uplink& uplink, const FileCache& files) : uplink_(uplink), files_(files) {
        std::array<int, 2> ends{};
        if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
            throw Error(ErrorCategory::framework, "no socket for a worker: " + std::generic_category().message(errno));
        }
        socket_ = Descriptor(ends[0]);
        const Descriptor far_end(ends[1]);
        Pipe printed = make_pipe();
        const std::string scratch = scratch_.path().string();
        process_.emplace(std::vector{(install_directory() / "bin/lathe-worker").string()},
                         ProcessOptions{.input = ends[1],
                                        .output = ends[1],
                                        .errors = printed.write.get(),
                                        .environment = {"TMPDIR=" + scratch, "LATHE_WORKER_SCRATCH=" + scratch,
                                                        "LATHE_WORKER_HOST=" + host},
                                        .own_group = true});
        printed_ = std::move(printed.read);
        ::fcntl(printed_.get(), F_SETFL, O_NONBLOCK);
        listener_ = std::jthread([this] { listen(); });
    }
    ~Child() {
        dismissed_ = true;
        ::shutdown(socket_.get(), SHUT_RDWR);
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;

    void send(const Message& message) const {
        try {
            channel().send(message.header, message.payload);
        } catch (const ChannelClosed&) {
            // The listener reports its death.
        }
    }

private:
    [[nodiscard]] Channel channel() const { return {socket_.get(), socket_.get()}; }

    void listen() {
        try {
            for (;;) {
                std::array<pollfd, 2> watched{{{socket_.get(), POLLIN, 0}, {printed_.get(), POLLIN, 0}}};
                ::poll(watched.data(), watched.size(), -1);
                gather_output();
                if (watched[0].revents != 0) {
                    pass_on(channel().receive());
                }
            }
        } catch (const std::exception& error) {
            nlohmann::json ended{{"kind", "ended"}, {"cause", error.what()}};
            if (const std::optional<ExitStatus> exit = process_->wait_for(dismissed_ ? 0s : 2s)) {
                ended["code"] = exit->code;
                ended["signal"] = exit->signal;
            }
            process_->kill();
            // After an answer the engine may be about to start another, and expects only that one's "hello".
            if (!dismissed_ || !answered_) {
                flush_output();
            }
            if (!dismissed_) {
                uplink_.send({ended});
            }
        }
    }

    void pass_on(const Message& message) {
        const std::string kind = message.kind();
        if (const auto kept = kind == "need" ? files_.find(message.header.at("id")) : std::nullopt) {
            send({{{"kind", "blob"}}, *kept});
            return;
        }
        answered_ = kind == "result" || kind == "error";
        if (answered_) {
            flush_output();
        }
        uplink_.send(message);
    }

    void gather_output() {
        // A little more than the engine keeps, so that it is the one to say that the rest is left out.
        constexpr std::size_t most_bytes = std::size_t{320} << 10U;
        std::array<char, 65536> chunk{};
        const ssize_t count = printed_ ? ::read(printed_.get(), chunk.data(), chunk.size()) : -1;
        if (count == 0) {
            printed_ = Descriptor();
        } else if (count > 0 && output_.size() < most_bytes) {
            output_.append(chunk.data(), static_cast<std::size_t>(count));
        }
    }

    void flush_output() {
        gather_output();
        if (!output_.empty()) {
            uplink_.send({{{"kind", "printed"}}, Bytes(std::exchange(output_, {}))});
        }
    }

    Uplink& uplink_;
    const FileCache& files_;
    ScratchDirectory scratch_;
    Descriptor socket_;
    Descriptor printed_;
    std::optional<Process> process_;
    std::string output_;
    bool answered_ = false;
    std::atomic<bool> dismissed_{false};
    std::jthread listener_;
};

nlohmann::json hello() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    const std::string node = environment("SLURMD_NODENAME");
    const fs::path build = install_directory() / build_id_file;
    return {{"kind", "hello"},
            {"protocol", protocol_version},
            {"relay", relay_version},
            {"version", version()},
            {"build", fs::exists(build) ? std::string(read_file(build).text()) : ""},
            {"node", node.empty() ? name.data() : node}};
}

} // namespace

void relay(int input, int output) {
    const Channel engine(input, output);
    const FileCache files;
    Uplink uplink(engine);
    std::optional<Child> child;
    uplink.send({hello()});
    for (;;) {
        try {
            const Message message = engine.receive();
            const std::string kind = message.kind();
            if (kind == "blob") {
                files.keep(message.payload);
            }
            uplink.open_request();
            if (kind == "start") {
                child.emplace(message.header.at("host").get<std::string>(), uplink, files);
            } else if (kind == "dismiss") {
                child.reset();
                uplink.send({{{"kind", "dismissed"}}});
            } else if (child) {
                child->send(message);
            } else {
                throw Error(ErrorCategory::framework, "the relay has no worker");
            }
        } catch (const Error& error) {
            uplink.send({{{"kind", "error"}, {"category", error.category()}, {"message", error.what()}}});
        } catch (const ChannelClosed&) {
            return;
        }
    }
}

} // namespace lathe::worker
