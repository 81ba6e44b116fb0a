// Holds timed work against a device's peaks, to find which of them it is nearest to.
#pragma once

#include "peaks.hpp"

namespace lathe {

struct Workload {
    double milliseconds = 0;
    double bytes = 0; ///< 0 when unknown, like `flops`.
    double flops = 0;
    double footprint = 0; ///< The distinct bytes that it touches, which decide whether a cache can hold them.
    Peak arithmetic = Peak::f32;
};

enum class Bound : std::uint8_t { memory, compute, launch };

[[nodiscard]] std::string_view to_string(Bound bound);

struct Bottleneck {
    Bound bound = Bound::memory;
    double roof = 0;     ///< B/s, FLOP/s, or the milliseconds of an empty launch.
    double share = 0;    ///< Of the roof that was reached; for a launch, of the time that an empty one takes.
    bool cached = false; ///< Whether the roof is a cache's.

    /// By more than peaks and times vary.
    [[nodiscard]] bool above_peak() const { return bound != Bound::launch && share > 1.1; }
};

/// The bandwidth to expect of data of this size: the memory's, or a cache's where that was clearly higher.
[[nodiscard]] std::optional<double> bandwidth_for(const Peaks& peaks, double footprint);

/// Launch-bound when an empty launch explains half of the time, and more than the work does. Otherwise the roof of
/// which the work reaches the larger share. Nothing when no declared work meets a measured peak.
[[nodiscard]] std::optional<Bottleneck> find_bottleneck(const Workload& work, const Peaks& peaks);

} // namespace lathe
