// A place for a worker: one is started on first use, and replaced when it has died or retired.
#pragma once

#include "worker_link.hpp"

namespace lathe {

/// Adds the bundle's files to `files`, by content id.
[[nodiscard]] Job make_job(const Bundle& bundle, const Choices& choices, std::map<std::string, Bytes>& files);

/// What was known of a run when its worker was lost.
[[nodiscard]] Run lost_run(const WorkerLost& lost, const Exchange& exchange);

/// The host of the device that a request names, in its job or as "device". Nothing when it has neither.
[[nodiscard]] std::optional<std::string> host_named(const nlohmann::json& header);

/// Unless the options have a command, the worker is on the host that the latest request named.
class WorkerSlot {
public:
    explicit WorkerSlot(EngineOptions options) : options_(std::move(options)) {}

    /// When a driver takes the worker down while loading, the request is made again without that framework.
    Message request(const nlohmann::json& header, Exchange& exchange);
    /// The value that a request is answered with. A lost worker is a framework Error.
    nlohmann::json ask(const nlohmann::json& header, Exchange& exchange);

    /// The present worker, even one that is retired. Null when there is none.
    [[nodiscard]] WorkerLink* link() { return link_ && link_->has_worker() ? &*link_ : nullptr; }
    /// Whether the next worker would be started by the same relay, and so on the same machine.
    [[nodiscard]] bool has_relay() { return link_ && link_->can_restart(); }
    void dismiss();
    /// From now on its workers take turns with others.
    void sit_at(HostTurns::Seat& seat);

private:
    WorkerLink& worker(Exchange& exchange);

    EngineOptions options_;
    std::string host_;
    HostTurns::Seat* seat_ = nullptr;
    std::optional<WorkerLink> link_;
    std::map<std::string, std::string> disabled_; ///< Frameworks that crashed while loading, with how.
};

} // namespace lathe
