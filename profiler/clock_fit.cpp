#include "clock_fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lathe {

void ClockReading::observe(std::int64_t host_before_ns, std::int64_t first_ns, std::int64_t last_ns,
                           std::int64_t host_after_ns) {
    least_ = std::max(least_, host_before_ns - first_ns);
    most_ = std::min(most_, host_after_ns - last_ns);
    taken_at_ = last_ns;
}

void ClockReading::refine(std::int64_t host_before_ns, std::int64_t shown_ns, std::int64_t host_after_ns) {
    if (host_before_ns - shown_ns <= most_ && host_after_ns - shown_ns >= least_) {
        observe(host_before_ns, shown_ns, shown_ns, host_after_ns);
    }
}

std::int64_t ClockCheck::correction_ns() const {
    // Neither a launch nor the return from a wait is instant. A bound that is far off tells nothing more.
    constexpr std::int64_t latency_ns = 2'000;
    if (least_ > most_) {
        return std::midpoint(least_, most_);
    }
    if (least_ > 0) {
        return std::min(least_ + latency_ns, std::midpoint(least_, most_));
    }
    return most_ < 0 ? std::max(most_ - latency_ns, std::midpoint(least_, most_)) : 0;
}

std::int64_t to_host_ns(std::int64_t other_ns, const ClockReading& first, const ClockReading& last) {
    const auto apart = static_cast<double>(last.taken_at_ns() - first.taken_at_ns());
    const double along = apart > 0 ? static_cast<double>(other_ns - first.taken_at_ns()) / apart : 0;
    const auto drift = static_cast<double>(last.offset_ns() - first.offset_ns());
    return other_ns + first.offset_ns() + std::llround(drift * std::clamp(along, 0.0, 1.0));
}

} // namespace lathe
