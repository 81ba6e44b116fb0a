#include "comparison.hpp"

#include <algorithm>
#include <array>

namespace lathe {

std::string_view to_string(Change change) {
    constexpr std::array names{"faster", "slower", "same", "unclear"};
    return names.at(static_cast<std::size_t>(change));
}

Comparison compare(const Timing& baseline, const Timing& candidate, double threshold) {
    if (baseline.low <= 0 || candidate.low <= 0) {
        return {};
    }
    Comparison result{Change::unclear, baseline.median / candidate.median, baseline.low / candidate.high,
                      baseline.high / candidate.low};
    if (std::min(baseline.samples, candidate.samples) < samples_for_interval) {
        return result;
    }
    const double bound = 1 + threshold;
    if (result.low > bound) {
        result.change = Change::faster;
    } else if (result.high < 1 / bound) {
        result.change = Change::slower;
    } else if (result.low >= 1 / bound && result.high <= bound) {
        result.change = Change::same;
    }
    return result;
}

} // namespace lathe
