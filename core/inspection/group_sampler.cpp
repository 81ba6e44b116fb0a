#include "group_sampler.hpp"

#include <algorithm>

namespace lathe {

std::uint64_t GroupSampler::next(std::uint64_t group) const {
    std::uint64_t found = groups_;
    const auto offer = [&](std::uint64_t candidate) {
        found = candidate >= group ? std::min(found, candidate) : found;
    };
    offer(chosen_.value_or(groups_));
    // Neighbours show the races between groups, and the ends of the grid show missing bounds.
    if (spent_ < 2 * budget_) {
        offer(group % stride_ < 2 ? group : (group / stride_ + 1) * stride_);
    }
    if (spent_ < 3 * budget_) {
        offer(row_ - 1);
        offer(groups_ - 2);
    }
    if (budget_ > 0) {
        offer(groups_ - 1);
    }
    return found;
}

void GroupSampler::spend(std::uint64_t effort) {
    if (spent_ == 0) {
        const std::uint64_t pairs = budget_ / std::max<std::uint64_t>(effort, 1) / 2;
        stride_ = std::max<std::uint64_t>(groups_ / std::max<std::uint64_t>(pairs, 1), 1);
    }
    spent_ += effort;
}

} // namespace lathe
