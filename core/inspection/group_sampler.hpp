// Chooses the groups of a launch that are inspected: all, or as many as a budget allows.
#pragma once

#include "block_trace.hpp"

namespace lathe {

class GroupSampler {
public:
    GroupSampler() = default;
    /// `budget` is in accesses, and with 0 only the `chosen` group runs. That one runs whatever the budget.
    GroupSampler(const Axes& grid, std::uint64_t budget, std::optional<std::uint64_t> chosen)
        : row_(grid[0]), groups_(total_of(grid)), budget_(budget), chosen_(chosen) {}

    /// The first wanted group from `group` on, or the number of groups.
    [[nodiscard]] std::uint64_t next(std::uint64_t group) const;
    /// After each group, with its effort. The first decides how many will follow.
    void spend(std::uint64_t effort);

private:
    std::uint64_t row_ = 1;
    std::uint64_t groups_ = 0;
    std::uint64_t budget_ = 0;
    std::optional<std::uint64_t> chosen_;
    std::uint64_t spent_ = 0;
    std::uint64_t stride_ = 1; ///< Between the pairs of groups that are sampled.
};

} // namespace lathe
