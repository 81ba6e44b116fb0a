#include "reporter.hpp"

#include <lathe/engine/channel.hpp>
#include <lathe/experiment/run_json.hpp>

#include <algorithm>

namespace lathe::worker {

void Reporter::announce(const WorkerStatus& status) {
    channel_.send({{"kind", "status"}, {"status", status}});
    last_ = {};
}

void Reporter::keep_alive(WorkerStatus status) {
    constexpr std::chrono::duration<double> interval(0.1);
    if (const auto now = std::chrono::steady_clock::now(); now - last_ > interval) {
        status.extra_seconds += interval.count();
        announce(status);
        last_ = now;
    }
}

void Reporter::partial(const Run& run) const {
    channel_.send({{"kind", "partial"}, {"run", run}});
}

HardwareList Reporter::load(const std::vector<std::string>& names) {
    for (const std::string& name : names.empty() ? Framework::names() : names) {
        if (std::find(loaded_.begin(), loaded_.end(), name) == loaded_.end()) {
            announce({.progress = {Phase::starting, "Looking for " + name + " devices"},
                      .limit = Limit::compile,
                      .subject = "the " + name + " driver",
                      .framework = name});
            static_cast<void>(Framework::load(name));
            loaded_.push_back(name);
            announce(Phase::starting, "Starting");
        }
    }
    return list_hardware(names);
}

Hardware Reporter::find(std::string_view selector, const std::vector<std::string>& frameworks) {
    return choose_hardware(load(frameworks_to_search(selector, frameworks)), selector, frameworks);
}

} // namespace lathe::worker
