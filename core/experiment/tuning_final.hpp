// The final of a tuning. The least of many noisy times is partly luck, so the leaders and the default are measured
// again in rounds. Comparing within a round cancels whatever drifts: clocks, heat and other programs.
#pragma once

#include "tuning_result.hpp"

namespace lathe {

/// The rows to measure again, in the order in which they win a tie: the default, then the order of the value lists.
/// That order does not depend on noise, so repeated tunings name the same winner.
[[nodiscard]] std::vector<std::size_t> choose_finalists(const TuningResult& result);

/// Entrants are numbered in the order in which they win a tie.
class Final {
public:
    /// Times closer than this count as equal.
    static constexpr double threshold = 0.02;

    explicit Final(std::size_t entrants) : samples_(entrants), beaten_(entrants) {}

    /// Who runs in the next round, in order. Empty once it is decided, or has taken too long.
    [[nodiscard]] std::vector<std::size_t> next_round(double elapsed_ms);
    void add(std::size_t entrant, double time_ms) { samples_.at(entrant).push_back(time_ms); }

    [[nodiscard]] const std::vector<double>& samples(std::size_t entrant) const { return samples_.at(entrant); }
    [[nodiscard]] std::size_t winner() const;
    /// Whether it is one of several that were not beaten.
    [[nodiscard]] bool tied(std::size_t entrant) const;

private:
    [[nodiscard]] std::vector<std::size_t> unbeaten() const;
    [[nodiscard]] std::size_t leader() const;
    /// Its time over the leader's, round by round.
    [[nodiscard]] std::vector<double> ratios(std::size_t entrant, std::size_t leader) const;

    std::vector<std::vector<double>> samples_;
    std::vector<bool> beaten_;
    std::size_t rounds_ = 0;
};

} // namespace lathe
