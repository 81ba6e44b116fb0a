// Decides when a benchmark has enough samples.
#pragma once

#include "result.hpp"

namespace lathe {

/// Collects one regime's samples, round by round. Wall times include whatever the caller does between samples.
class Rounds {
public:
    /// The fewest rounds whose spread gives an interval.
    static constexpr std::size_t fewest = 3;

    /// `share` scales the rule's times.
    explicit Rounds(const BenchmarkRule& rule, double share = 1);

    /// Tells whether the round goes on. `cause` is why the device was slowed meanwhile; empty when it was not.
    bool add(double sample_ms, double wall_ms, std::string_view cause = {});
    /// Ends it for lack of time, unless it has ended.
    void cut_short();

    [[nodiscard]] bool done() const { return measurement_.stop != StopReason::none; }
    [[nodiscard]] Measurement& measurement() { return measurement_; }

private:
    [[nodiscard]] StopReason reason_to_stop() const;

    BenchmarkRule rule_;
    Measurement measurement_;
    std::vector<double> noises_; ///< Of all the samples so far, at the end of each round.
    std::size_t in_round_ = 0;
    double round_ms_ = 0;
    double total_ms_ = 0;
};

} // namespace lathe
