#include "throttle_watch.hpp"

#include "../placement.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

namespace lathe::worker {
namespace fs = std::filesystem;

ThrottleWatch::ThrottleWatch(const Hardware& hardware) : nvml_(Nvml::open(hardware)) {
    if (!runs_on_host(hardware)) {
        return;
    }
    const auto follow = [](std::vector<Counter>& counters, const fs::path& path, int field) {
        constexpr std::size_t most = 256; // Descriptors are limited.
        if (Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC)); file && counters.size() < most) {
            counters.push_back({std::move(file), field});
        }
    };
    std::error_code absent;
    for (fs::directory_iterator task("/proc/self/task", absent); task != fs::directory_iterator();
         task.increment(absent)) {
        follow(waits_, task->path() / "schedstat", 1);
    }
    follow(heat_, "/sys/devices/system/cpu/cpu0/thermal_throttle/package_throttle_count", 0);
}

std::uint64_t ThrottleWatch::Counter::rise() {
    std::array<char, 96> text{};
    const char* const end = text.data() + std::max<ssize_t>(::pread(file.get(), text.data(), text.size() - 1, 0), 0);
    const char* at = text.data();
    std::uint64_t now = value; // A thread that has ended has no number.
    for (int index = 0; index <= field && at < end; ++index) {
        at = std::from_chars(at, end, now).ptr + 1;
    }
    return now - std::exchange(value, now);
}

std::uint64_t ThrottleWatch::greatest_rise(std::vector<Counter>& counters) {
    std::uint64_t greatest = 0;
    for (Counter& counter : counters) {
        greatest = std::max(greatest, counter.rise());
    }
    return greatest;
}

void ThrottleWatch::begin() {
    greatest_rise(waits_);
    greatest_rise(heat_);
}

std::string_view ThrottleWatch::end(double sample_ms) {
    if (nvml_) {
        // Asking takes longer than a short kernel, and the answer changes more slowly than this.
        if (std::chrono::steady_clock::now() - asked_ > std::chrono::milliseconds(5)) {
            slowdown_ = nvml_->slowdown().value_or("");
            asked_ = std::chrono::steady_clock::now();
        }
        return slowdown_;
    }
    if (greatest_rise(heat_) > 0) {
        return "heat";
    }
    // Waking a thread counts as waiting too, but takes far less than another program's turn.
    const double waited_ms = static_cast<double>(greatest_rise(waits_)) / 1e6;
    return waited_ms > std::max(0.5, sample_ms / 10) ? "threads waited for a core" : "";
}

std::string ThrottleWatch::method() const {
    if (nvml_ && nvml_->slowdown()) {
        return "seen through NVML: power cap, heat, hardware slowdown";
    }
    if (waits_.empty()) {
        return heat_.empty() ? "cannot be seen" : "seen as heat; clock changes are not seen";
    }
    return heat_.empty() ? "seen as waits for a core; heat and clock changes are not seen"
                         : "seen as waits for a core, and heat; clock changes are not seen";
}

} // namespace lathe::worker
