#include "measuring.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lathe::tuning {
namespace {

/// Whether the last sample is a new low, and clearly below one of the two before it. What is far behind the best is
/// given less benefit of the doubt, since noise alone makes small steps.
bool falling(std::span<const double> samples, double best_ms) {
    const double last = samples.back();
    const std::span<const double> earlier = samples.first(samples.size() - 1);
    const double step = best_ms > 0 && last > 2 * best_ms ? 0.9 : 0.96;
    const bool steep = last < step * earlier.back();
    // The first launch pays for much that no other does, so a slow fall is not measured from it.
    const bool steady = earlier.size() > 2 && last < step * earlier[earlier.size() - 2];
    return (steep || steady) && last < std::ranges::min(earlier);
}

} // namespace

Sampling judge_samples(std::span<const double> samples, double best_ms) {
    const std::size_t count = samples.size();
    if (count < 2 || falling(samples, best_ms)) {
        return Sampling::go_on;
    }
    const double spent_ms = std::accumulate(samples.begin() + 1, samples.end(), 0.0);
    // A short kernel gets more samples, since they cost nothing and one interruption can spoil several.
    const double margin = count == 2 ? 1.5 : count == 3 ? 1.2 : 1.1;
    if (best_ms > 0 && std::ranges::min(samples) > margin * best_ms && (spent_ms >= 1 || count >= 20)) {
        return Sampling::hopeless;
    }
    // These samples only have to pick the finalists, which are measured again.
    const bool enough = count >= 100 || spent_ms >= (count >= 7 ? 10 : count >= 4 ? 50 : count >= 3 ? 200 : HUGE_VAL);
    return enough ? Sampling::enough : Sampling::go_on;
}

std::span<const double> settled(std::span<const double> samples) {
    std::size_t first = samples.size() > 1 ? 1 : 0;
    while (first + 1 < samples.size() && samples[first + 1] < 0.9 * samples[first]) {
        ++first;
    }
    return samples.subspan(first);
}

} // namespace lathe::tuning
