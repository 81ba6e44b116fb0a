// Tells the engine what the worker is about to do. The engine sets its deadline by that, and blames a crash on it.
#pragma once

#include <lathe/engine/protocol.hpp>

namespace lathe {
class Channel;
}

namespace lathe::worker {

class Reporter {
public:
    explicit Reporter(const Channel& channel) : channel_(channel) {}

    void announce(const WorkerStatus& status);
    /// For work of Lathe's own, which has no time limit.
    void announce(Phase phase, const std::string& text) {
        announce({.progress = {phase, text}, .subject = "the worker"});
    }
    /// For a status that repeats quickly: sent only now and then, so as not to wake the engine between samples.
    void keep_alive(WorkerStatus status);
    void partial(const Run& run) const;

    /// Loads frameworks one by one, so that a driver that crashes is known by name. All when `names` is empty.
    HardwareList load(const std::vector<std::string>& names);
    /// find_hardware(), loading through load().
    Hardware find(std::string_view selector, const std::vector<std::string>& frameworks = {});

    /// Asks for a fresh worker after this request: memory or a context may be damaged.
    void retire() { retired_ = true; }
    [[nodiscard]] bool retired() const { return retired_; }

private:
    const Channel& channel_;
    std::chrono::steady_clock::time_point last_;
    std::vector<std::string> loaded_;
    bool retired_ = false;
};

} // namespace lathe::worker
