// Decides how long to warm up and how many timing samples to take.
#pragma once

#include "statistics.hpp"

#include <cstddef>
#include <vector>

namespace lathe {

/// Wall times include whatever the caller does between samples.
struct SamplingRule {
    double warm_up_ms = 10;         ///< Samples that end within this time are discarded, and so is the first.
    double least_ms = 40;           ///< Sampling lasts at least this long, unless most_samples comes first.
    double budget_ms = 200;         ///< Sampling ends here once there is an interval.
    double patience_ms = 5000;      ///< Sampling ends here even with no interval.
    double target_noise = 0.01;     ///< Sampling ends early when Timing::noise() is under this.
    std::size_t least_samples = 12; ///< No early end before this many.
    std::size_t most_samples = 1000;
};

class Sampler {
public:
    explicit Sampler(SamplingRule rule = {}) : rule_(rule) {}

    /// Adds a sample. `elapsed_ms` is the wall time since sampling began.
    void add(double sample_ms, double elapsed_ms);

    [[nodiscard]] bool done() const { return done_; }
    /// Whether the last sample was kept, rather than discarded as warm-up.
    [[nodiscard]] bool warm() const { return !samples_.empty(); }
    [[nodiscard]] const std::vector<double>& samples() const { return samples_; }

private:
    SamplingRule rule_;
    std::vector<double> samples_;
    std::size_t next_look_ = 0;
    bool first_ = true;
    bool done_ = false;
};

} // namespace lathe
