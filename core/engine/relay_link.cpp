// The part of WorkerLink that talks to a relay, through a carrier: ssh or srun.
#include "relay_protocol.hpp"
#include "spread.hpp"
#include "ssh.hpp"
#include "worker_copy.hpp"
#include "worker_link.hpp"

#include <lathe/base/directories.hpp>

#include <fmt/core.h>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>

namespace lathe {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

/// Empty when it is the same.
std::string other_version(const nlohmann::json& hello) {
    if (hello.value("version", "") != version()) {
        return fmt::format("is of Lathe {}, and this is Lathe {}", hello.value("version", "unknown"), version());
    }
    const std::string build = hello.value("build", "");
    const bool same = hello.value("protocol", 0) == protocol_version && hello.value("relay", 0) == relay_version &&
                      (build.empty() || build == build_id());
    return same ? "" : fmt::format("is of another build of Lathe {}", version());
}

} // namespace

void WorkerLink::greet_relay(Exchange& exchange) {
    patience_ = link_timeout();
    if (exchange.control.on_progress && !host_.empty()) {
        exchange.control.on_progress({Phase::starting, "Connecting to " + host_});
    }
    const nlohmann::json hello = attend(exchange, [this] { return channel_.receive_after(noise_); }).header;
    greeted_ = true;
    carrier_output_.clear();
    node_ = host_.empty() ? hello.value("node", "node") : host_;
    if (const std::string difference = other_version(hello); !difference.empty()) {
        hang_up();
        const std::string fix =
            host_.empty() ? "" : fmt::format("; 'lathe hosts install {}' copies this one there", host_);
        throw HostError(HostError::Kind::other_version, fmt::format("the worker on {} {}{}", node_, difference, fix));
    }
}

bool WorkerLink::can_restart() {
    pollfd closed{socket_.get(), POLLRDHUP, 0};
    return relayed_ && !process_->wait_for(0ms) && ::poll(&closed, 1, 0) == 0;
}

void WorkerLink::restart(Exchange& exchange) {
    if (!worker_ended_) {
        // News of the old worker's death must not be taken for the new one's.
        attend(exchange, [this] { return dismiss_relayed_worker(); });
    }
    retired_ = worker_ended_ = false;
    greet_worker(exchange);
}

bool WorkerLink::follow_relay(const Message& message) {
    const std::string kind = message.kind();
    if (kind == "ended") {
        worker_ended_ = true;
        const nlohmann::json& header = message.header;
        report_death(header.contains("signal") ? std::optional(ExitStatus{header.at("code"), header.at("signal")})
                                               : std::nullopt,
                     header.value("cause", ""));
    }
    if (kind == "printed") {
        keep_output(message.payload.text());
    }
    // By the relay's clock, so that a slow connection is never taken for a slow kernel.
    if (kind == "beat" && status_.limit != Limit::none && message.header.value("quiet", 0.0) > allowance().count()) {
        dismiss_relayed_worker();
        time_out();
    }
    return kind == "printed" || kind == "beat";
}

Message WorkerLink::dismiss_relayed_worker() {
    channel_.send({{"kind", "dismiss"}});
    for (;;) {
        Message message = channel_.receive();
        if (message.kind() == "printed") {
            keep_output(message.payload.text());
        } else if (message.kind() == "dismissed") {
            worker_ended_ = true;
            return message;
        }
    }
}

void WorkerLink::await_relay(int fd, short events) {
    // Slurm's queue takes as long as it takes.
    const bool patient = through_slurm_ && !greeted_;
    for (const Clock::time_point began = Clock::now();;) {
        std::array<pollfd, 3> watched{{{fd, events, 0}, {stop_signal_.get(), POLLIN, 0}, {printed_.get(), POLLIN, 0}}};
        ::poll(watched.data(), watched.size(), 500);
        if (watched[1].revents != 0) {
            give_up(Status::stopped, "stopped");
        }
        if (watched[2].revents != 0) {
            collect_carrier_output();
            if (const std::string news = patient ? queue_news(carrier_output_) : "";
                news != std::exchange(queue_news_, news) && !news.empty() && exchange_->control.on_progress) {
                exchange_->control.on_progress({Phase::starting, news});
            }
        }
        if (watched[0].revents != 0) {
            return;
        }
        if (!patient && Clock::now() - began > patience_) {
            lose_connection(fmt::format("it gave no answer for {:g} s", patience_.count()));
        }
    }
}

void WorkerLink::collect_carrier_output() {
    constexpr std::size_t most_bytes = 8192;
    std::array<char, 65536> chunk{};
    const ssize_t count = printed_ ? ::read(printed_.get(), chunk.data(), chunk.size()) : -1;
    if (count == 0) {
        printed_ = Descriptor();
    } else if (count > 0) {
        carrier_output_.append(chunk.data(), static_cast<std::size_t>(count));
        carrier_output_.erase(0, carrier_output_.size() - std::min(carrier_output_.size(), most_bytes));
    }
}

void WorkerLink::lose_connection(const std::string& cause) {
    const std::optional<ExitStatus> exit = process_->wait_for(0ms);
    collect_carrier_output();
    const std::string said = exit ? last_lines(carrier_output_) : "";
    if (greeted_) {
        give_up(Status::invalid, fmt::format("the connection to {} was lost: {}", node_, said.empty() ? cause : said),
                WorkerLost::Cause::disconnected);
    }
    hang_up();
    if (!host_.empty()) {
        throw explain_ssh_failure(host_, {exit, carrier_output_, noise_, cause});
    }
    throw Error(ErrorCategory::framework, fmt::format("{} did not start a worker: {}", through_slurm_ ? "Slurm" : name_,
                                                      said.empty() ? cause : said));
}

void WorkerLink::hang_up() {
    if (through_slurm_) {
        // Killed outright, srun would leave its job in the queue or on its node. A relay ends with its input.
        ::shutdown(socket_.get(), SHUT_WR);
        if (!process_->wait_for(greeted_ ? 3s : 0s)) {
            ::kill(process_->id(), SIGTERM);
            process_->wait_for(10s);
        }
    }
    process_->kill();
}

} // namespace lathe
