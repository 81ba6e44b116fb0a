// Says whether one timing is faster than another.
#pragma once

#include "statistics.hpp"

#include <cstdint>
#include <string_view>

namespace lathe {

enum class Change : std::uint8_t { faster, slower, same, unclear };

[[nodiscard]] std::string_view to_string(Change change);

struct Comparison {
    Change change = Change::unclear;
    double speedup = 1; ///< The baseline's median over the candidate's.
    double low = 1;     ///< The least and greatest speedup that the two intervals allow.
    double high = 1;
};

/// Faster or slower when every speedup that the intervals allow lies beyond `threshold`; the same when all lie
/// within it; otherwise unclear, as it is when either timing has too few samples for an interval.
[[nodiscard]] Comparison compare(const Timing& baseline, const Timing& candidate, double threshold = 0.05);

} // namespace lathe
