#include "worker_link.hpp"

#include "relay_protocol.hpp"
#include "ssh.hpp"

#include <lathe/base/directories.hpp>

#include <fmt/format.h>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

namespace lathe {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t max_output_bytes = std::size_t{256} << 10U;
constexpr std::string_view cut_notice = "\n[the rest of the output is left out]\n";

std::string cause_of(const ExitStatus& exit) {
    switch (exit.signal) {
    case 0:
        return fmt::format("it ended the process with status {}", exit.code);
    case SIGSEGV:
    case SIGBUS:
        return "an invalid memory access, or a stack overflow";
    case SIGFPE:
        return "an integer division by zero";
    case SIGILL:
    case SIGTRAP:
        return "an illegal instruction, which compilers emit for undefined behaviour";
    case SIGABRT:
        return "it aborted, as after a failed assertion; the log has what it printed";
    case SIGKILL:
        return "the process was killed, perhaps for lack of memory";
    case SIGTERM:
    case SIGHUP:
        return "the process was ended from outside";
    default:
        return fmt::format("signal {}", exit.signal);
    }
}

} // namespace

WorkerLink::WorkerLink(const std::vector<std::string>& command, Exchange& exchange, std::string host)
    : channel_(-1, -1), host_(std::move(host)),
      relayed_(!host_.empty() || (!command.empty() && command.back() == relay_argument)),
      through_slurm_(relayed_ && host_.empty() && command.front() == "srun") {
    std::array<int, 2> ends{};
    stop_signal_ = Descriptor(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    if (!stop_signal_ || ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        throw Error(ErrorCategory::framework, "cannot connect to a worker: " + std::generic_category().message(errno));
    }
    socket_ = Descriptor(ends[0]);
    const std::vector<std::string> program = !host_.empty() ? ssh_command(host_, relay_script())
                                             : command.empty()
                                                 ? std::vector{(install_directory() / "bin/lathe-worker").string()}
                                                 : command;
    name_ = fmt::format("{}", fmt::join(program, " "));
    {
        const Descriptor far_end(ends[1]);
        Pipe printed = make_pipe();
        ProcessOptions options{.input = ends[1], .output = ends[1], .errors = printed.write.get(), .own_group = true};
        if (!host_.empty()) {
            options.environment = ssh_environment();
        } else if (command.empty()) {
            const std::string scratch = scratch_.emplace().path().string();
            options.environment = {"TMPDIR=" + scratch, "LATHE_WORKER_SCRATCH=" + scratch};
        }
        process_.emplace(program, options);
        printed_ = std::move(printed.read);
    }
    ::fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
    ::fcntl(printed_.get(), F_SETFL, O_NONBLOCK);
    channel_ = Channel(socket_.get(), socket_.get(),
                       [this](int fd, short events) { relayed_ ? await_relay(fd, events) : wait(fd, events); });
    if (relayed_) {
        greet_relay(exchange);
    }
    greet_worker(exchange);
}

void WorkerLink::greet_worker(Exchange& exchange) {
    try {
        const nlohmann::json start{{"kind", "start"}, {"host", node_}};
        const nlohmann::json hello = request(relayed_ ? start : nlohmann::json(), exchange).header;
        if (hello.value("protocol", 0) != protocol_version || hello.value("version", "") != version()) {
            throw Error(ErrorCategory::framework,
                        fmt::format("the worker is of Lathe {} (protocol {}), and this is Lathe {} (protocol {})",
                                    hello.value("version", "unknown"), hello.value("protocol", 0), version(),
                                    protocol_version));
        }
    } catch (const WorkerLost& lost) {
        if (lost.status() == Status::stopped || lost.blameless()) {
            throw;
        }
        const std::string printed =
            exchange.output.substr(0, exchange.output.find_last_not_of('\n') + 1).substr(0, 1000);
        throw Error(ErrorCategory::framework, fmt::format("'{}' did not start a worker: {}", relayed_ ? node_ : name_,
                                                          printed.empty() ? lost.what() : printed));
    }
}

WorkerLink::~WorkerLink() {
    try {
        if (fit_for_work()) {
            patience_ = 2s;
            Exchange farewell{.timeouts = {.compile = 5s}};
            request({{"kind", "quit"}}, farewell);
        }
    } catch (const std::exception&) {
        // It is killed all the same.
    }
    hang_up();
}

bool WorkerLink::fit_for_work() {
    // A relay says nothing between requests, unless its worker has died.
    pollfd unasked{socket_.get(), POLLIN, 0};
    return !retired_ && !worker_ended_ && !process_->wait_for(0ms) && (!relayed_ || ::poll(&unasked, 1, 0) == 0);
}

Message WorkerLink::request(const nlohmann::json& header, Exchange& exchange) {
    return attend(exchange, [&] { return converse(header, exchange); });
}

Message WorkerLink::attend(Exchange& exchange, const std::function<Message()>& talk) {
    exchange_ = &exchange;
    eventfd_t stale = 0;
    ::eventfd_read(stop_signal_.get(), &stale);
    const std::stop_callback on_stop(exchange.control.stop, [this] { ::eventfd_write(stop_signal_.get(), 1); });
    set_status({.limit = Limit::compile, .subject = "the worker"});
    try {
        Message answer = talk();
        collect_output();
        return answer;
    } catch (const ChannelClosed& closed) {
        const std::optional<ExitStatus> exit = process_->wait_for(2s);
        if (relayed_) {
            lose_connection(closed.what());
        }
        report_death(exit, closed.what());
    } catch (const nlohmann::json::exception& error) {
        give_up(Status::crashed, fmt::format("the worker sent a damaged message: {}", error.what()));
    }
}

Message WorkerLink::converse(const nlohmann::json& header, Exchange& exchange) {
    if (!header.is_null()) {
        channel_.send(header);
    }
    for (;;) {
        Message message = channel_.receive();
        if (relayed_ && follow_relay(message)) {
            continue;
        }
        const std::string kind = message.kind();
        retired_ = retired_ || message.header.value("retire", false);
        if (kind == "status") {
            set_status(message.header.at("status").get<WorkerStatus>());
            if (exchange.control.on_progress) {
                exchange.control.on_progress(status_.progress);
            }
        } else if (kind == "partial") {
            exchange.partial = std::move(message.header.at("run"));
        } else if (kind == "need") {
            // Only what the job names can be asked for, so a worker on another machine reads no other file here.
            channel_.send({{"kind", "blob"}}, exchange.files[message.header.at("id").get<std::string>()]);
        } else if (kind == "error") {
            throw Error(message.header.at("category").get<ErrorCategory>(),
                        message.header.at("message").get<std::string>());
        } else {
            return message;
        }
    }
}

std::chrono::duration<double> WorkerLink::allowance() const {
    const Timeouts& timeouts = exchange_->timeouts;
    return (status_.limit == Limit::launch ? timeouts.launch * status_.launches : timeouts.compile) +
           (status_.extra_seconds + (status_.progress.phase == Phase::starting ? exchange_->start_seconds : 0)) * 1s;
}

void WorkerLink::set_status(WorkerStatus status) {
    status_ = std::move(status);
    const auto allowed = allowance();
    deadline_.reset();
    // A launch among other workers may be slow through no fault of its own, so it can only time out alone.
    crowded_ = status_.limit == Limit::launch && seat_ != nullptr && !seat_->has_turn();
    if (status_.limit != Limit::none && allowed < 24h * 365) {
        deadline_ = now() + std::chrono::duration_cast<Clock::duration>(crowded_ ? allowed / 3 : allowed);
    }
}

Clock::time_point WorkerLink::now() const {
    return seat_ != nullptr ? seat_->now() : Clock::now();
}

void WorkerLink::wait(int fd, short events) {
    for (;;) {
        std::array<pollfd, 3> watched{{{fd, events, 0}, {stop_signal_.get(), POLLIN, 0}, {printed_.get(), POLLIN, 0}}};
        const auto left = deadline_ ? std::chrono::ceil<std::chrono::milliseconds>(*deadline_ - now()) : 1h;
        ::poll(watched.data(), watched.size(), static_cast<int>(std::clamp<std::int64_t>(left.count(), 0, 3'600'000)));
        if (watched[1].revents != 0) {
            give_up(Status::stopped, "stopped");
        }
        if (watched[2].revents != 0) {
            collect_output();
        }
        if (watched[0].revents != 0) {
            return;
        }
        if (deadline_ && now() >= *deadline_ && crowded_) {
            seat_->take_turn();
            set_status(status_);
        } else if (deadline_ && now() >= *deadline_) {
            time_out();
        }
    }
}

void WorkerLink::collect_output() {
    if (relayed_) {
        collect_carrier_output();
        return;
    }
    std::array<char, 65536> chunk{};
    // Bounded, so that a kernel that prints for ever still meets its deadline.
    for (int round = 0; printed_ && round < 32; ++round) {
        const ssize_t count = ::read(printed_.get(), chunk.data(), chunk.size());
        if (count == 0) {
            printed_ = Descriptor();
        }
        if (count <= 0) {
            return;
        }
        keep_output({chunk.data(), static_cast<std::size_t>(count)});
    }
}

void WorkerLink::keep_output(std::string_view text) {
    std::string& output = exchange_->output;
    if (output.size() < max_output_bytes) {
        output += text;
    }
    if (output.size() >= max_output_bytes) {
        output.resize(max_output_bytes - cut_notice.size());
        output += cut_notice;
    }
}

void WorkerLink::time_out() {
    const bool launch = status_.limit == Limit::launch;
    give_up(Status::timeout, fmt::format("{} did not finish within {:g} s{}", status_.subject,
                                         (launch ? exchange_->timeouts.launch : exchange_->timeouts.compile).count(),
                                         launch ? "; look for an endless loop, or raise the timeout" : ""));
}

void WorkerLink::report_death(const std::optional<ExitStatus>& exit, const std::string& otherwise) {
    const bool killed = exit && (exit->signal == SIGKILL || exit->signal == SIGTERM || exit->signal == SIGHUP);
    give_up(Status::crashed, fmt::format("{} crashed: {}", status_.subject, exit ? cause_of(*exit) : otherwise),
            killed ? WorkerLost::Cause::killed : WorkerLost::Cause::work);
}

void WorkerLink::give_up(Status status, const std::string& message, WorkerLost::Cause cause) {
    // A relay that has seen its worker end stays for the next.
    if (!worker_ended_ || status == Status::stopped || cause == WorkerLost::Cause::disconnected) {
        hang_up();
    }
    collect_output();
    throw WorkerLost(status, message, status_, cause);
}

} // namespace lathe
