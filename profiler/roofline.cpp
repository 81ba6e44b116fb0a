#include "roofline.hpp"

#include <algorithm>
#include <array>

namespace lathe {

std::string_view to_string(Bound bound) {
    constexpr std::array names{"memory", "compute", "launch"};
    return names.at(static_cast<std::size_t>(bound));
}

std::optional<double> bandwidth_for(const Peaks& peaks, double footprint) {
    const std::optional<double> memory = peaks[Peak::memory];
    const std::vector<BandwidthSample>& samples = peaks.bandwidths;
    const auto larger =
        std::find_if(samples.begin(), samples.end(), [&](const auto& sample) { return sample.bytes >= footprint; });
    if (!memory || larger == samples.end()) {
        return memory;
    }
    // A roof must not be too low, so between two sizes the faster one counts.
    const bool between = larger != samples.begin() && larger->bytes > footprint;
    const double near = std::max(larger->per_second, between ? std::prev(larger)->per_second : 0.0);
    constexpr double clearly = 1.15;
    return near > clearly * *memory ? near : *memory;
}

std::optional<Bottleneck> find_bottleneck(const Workload& work, const Peaks& peaks) {
    std::optional<Bottleneck> nearest;
    if (!(work.milliseconds > 0)) {
        return nearest;
    }
    const auto consider = [&](const Bottleneck& candidate) {
        if (candidate.share > (nearest ? nearest->share : 0)) {
            nearest = candidate;
        }
    };
    const double seconds = work.milliseconds / 1e3;
    if (const auto roof = bandwidth_for(peaks, work.footprint)) {
        consider({Bound::memory, *roof, work.bytes / seconds / *roof, roof != peaks[Peak::memory]});
    }
    if (const auto roof = peaks[work.arithmetic]) {
        consider({Bound::compute, *roof, work.flops / seconds / *roof});
    }
    if (const auto empty = peaks[Peak::launch]; empty && 2 * *empty >= work.milliseconds) {
        consider({Bound::launch, *empty, std::min(*empty / work.milliseconds, 1.0)});
    }
    return nearest;
}

} // namespace lathe
