#include "statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace lathe {
namespace {

/// How many samples may be cut from each end while the rest still cover the median with 95% confidence.
/// The number of samples below the true median is binomial(n, 1/2).
std::size_t trimmed_per_side(std::size_t n) {
    double log_probability = -static_cast<double>(n) * std::numbers::ln2;
    double tail = std::exp(log_probability);
    std::size_t trimmed = 0;
    for (std::size_t k = 1; k < n / 2; ++k) {
        log_probability += std::log(static_cast<double>(n - k + 1) / static_cast<double>(k));
        tail += std::exp(log_probability);
        if (tail > 0.025) {
            break;
        }
        trimmed = k;
    }
    return trimmed;
}

} // namespace

Timing summarize(std::span<const double> samples_ms) {
    if (samples_ms.empty()) {
        return {};
    }
    std::vector<double> sorted(samples_ms.begin(), samples_ms.end());
    std::sort(sorted.begin(), sorted.end());
    const std::size_t n = sorted.size();
    const std::size_t trimmed = trimmed_per_side(n);
    return {(sorted[(n - 1) / 2] + sorted[n / 2]) / 2, sorted[trimmed], sorted[n - 1 - trimmed], n};
}

std::string format_noise(const Timing& time) {
    return time.samples < samples_for_interval ? "" : fmt::format("±{:.1f}%", 100 * time.noise());
}

} // namespace lathe
