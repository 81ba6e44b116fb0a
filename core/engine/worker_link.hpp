// One worker process, from its start to its death; or the connection to a relay, which starts workers on another
// machine. Specific to Linux.
#pragma once

#include "channel.hpp"
#include "host_turns.hpp"
#include "protocol.hpp"

#include <lathe/base/process.hpp>

namespace lathe {

/// The worker did not answer, and is gone. what() is a sentence for the user.
class WorkerLost : public std::runtime_error {
public:
    enum class Cause : std::uint8_t {
        work,        ///< What it was doing, or a stop.
        killed,      ///< A signal from outside: a person, a scheduler, or the kernel when memory runs out.
        disconnected ///< The connection to its machine dropped or stalled.
    };

    WorkerLost(Status status, const std::string& message, WorkerStatus last, Cause cause = Cause::work)
        : std::runtime_error(message), status_(status), last_(std::move(last)), cause_(cause) {}

    /// Crashed, timeout or stopped; invalid when disconnected.
    [[nodiscard]] Status status() const { return status_; }
    [[nodiscard]] const WorkerStatus& last() const { return last_; }
    [[nodiscard]] Cause cause() const { return cause_; }
    /// Whether the same work may well succeed on another worker.
    [[nodiscard]] bool blameless() const { return cause_ != Cause::work; }

private:
    Status status_;
    WorkerStatus last_;
    Cause cause_;
};

/// What accompanies one request.
struct Exchange {
    Control control;
    Timeouts timeouts;
    std::map<std::string, Bytes> files; ///< By content id, for the worker to ask for.
    nlohmann::json partial;             ///< Receives the latest "partial" run.
    std::string output;                 ///< Receives what the worker prints.
    double start_seconds = 0;           ///< Added to the limit for starting a worker or a driver.
};

class WorkerLink {
public:
    /// Throws a framework Error when the command does not lead to a worker of this version, or WorkerLost on a stop.
    /// With a `host`, ssh takes the command's place, and the Error is a HostError.
    WorkerLink(const std::vector<std::string>& command, Exchange& exchange, std::string host = {});
    /// Gives a healthy worker a moment to write its caches, then kills it with all that it started.
    ~WorkerLink();
    WorkerLink(const WorkerLink&) = delete;
    WorkerLink& operator=(const WorkerLink&) = delete;

    /// The "result". Throws the Error that the worker answered with, or WorkerLost.
    Message request(const nlohmann::json& header, Exchange& exchange);

    /// False once the worker has died, or has said that its state can no longer be trusted.
    [[nodiscard]] bool fit_for_work();
    /// Whether a relay is still there to start another worker, which saves logging in or queueing again.
    [[nodiscard]] bool can_restart();
    void restart(Exchange& exchange);
    [[nodiscard]] bool has_worker() const { return !worker_ended_; }
    /// What the host's login script printed before the relay started.
    [[nodiscard]] const std::string& noise() const { return noise_; }
    [[nodiscard]] int id() const { return process_->id(); }
    /// From now on the worker may be paused for others, and its deadlines wait meanwhile.
    void sit_at(HostTurns::Seat& seat) {
        seat_ = &seat;
        seat.follow(id());
    }

private:
    Message attend(Exchange& exchange, const std::function<Message()>& talk);
    void greet_worker(Exchange& exchange);
    Message converse(const nlohmann::json& header, Exchange& exchange);
    void set_status(WorkerStatus status);
    void wait(int fd, short events);
    [[nodiscard]] std::chrono::steady_clock::time_point now() const;
    [[nodiscard]] std::chrono::duration<double> allowance() const;
    void collect_output();
    void keep_output(std::string_view text);
    [[noreturn]] void time_out();
    [[noreturn]] void report_death(const std::optional<ExitStatus>& exit, const std::string& otherwise);
    [[noreturn]] void give_up(Status status, const std::string& message,
                              WorkerLost::Cause cause = WorkerLost::Cause::work);

    // In relay_link.cpp.
    void greet_relay(Exchange& exchange);
    bool follow_relay(const Message& message);
    Message dismiss_relayed_worker();
    void await_relay(int fd, short events);
    void collect_carrier_output();
    [[noreturn]] void lose_connection(const std::string& cause);
    void hang_up();

    std::optional<ScratchDirectory> scratch_; ///< A local worker's TMPDIR, so that a kill leaves nothing behind.
    Descriptor socket_;
    Descriptor printed_;
    Descriptor stop_signal_;
    std::optional<Process> process_;
    Channel channel_;
    bool retired_ = false;
    HostTurns::Seat* seat_ = nullptr;

    std::string name_; ///< The command, for messages.
    std::string host_; ///< Empty unless ssh carries the connection.
    bool relayed_ = false;
    bool through_slurm_ = false;
    bool greeted_ = false;
    bool worker_ended_ = false;
    std::string node_; ///< What the relay's machine is called in its devices' ids.
    std::string noise_;
    std::string carrier_output_; ///< What ssh or srun printed.
    std::string queue_news_;
    std::chrono::duration<double> patience_{}; ///< How long a relay may be silent.

    Exchange* exchange_ = nullptr; ///< Of the request under way.
    WorkerStatus status_;
    std::optional<std::chrono::steady_clock::time_point> deadline_;
    bool crowded_ = false; ///< Whether the deadline is only the point at which a launch gets the host to itself.
};

} // namespace lathe
