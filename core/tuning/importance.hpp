// Which parameters matter most.
#pragma once

#include "search.hpp"

namespace lathe::tuning {

/// For each parameter, its share of the explained variation in the logarithm of the time, interactions included.
/// The shares add up to 1, or are all 0 when nothing varies. Failures are left out.
[[nodiscard]] std::vector<double> importance(const std::vector<Parameter>& parameters,
                                             const std::vector<Observation>& observations);

} // namespace lathe::tuning
