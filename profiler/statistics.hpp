// Turns timing samples into a median with an interval.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace lathe {

/// Times in milliseconds. [low, high] holds the true median with 95% confidence, whatever the distribution.
/// With fewer than six samples it is their whole range, which promises less.
struct Timing {
    double median = 0;
    double low = 0;
    double high = 0;
    std::size_t samples = 0;

    /// Half the interval's width as a share of the median: the "±" shown beside a time.
    [[nodiscard]] double noise() const { return median > 0 ? (high - low) / (2 * median) : 0; }
};

/// The fewest samples whose range is a 95% interval.
inline constexpr std::size_t samples_for_interval = 6;

[[nodiscard]] Timing summarize(std::span<const double> samples_ms);
/// "±1.0%". Empty when there are too few samples for an interval.
[[nodiscard]] std::string format_noise(const Timing& time);

} // namespace lathe
