// How long to sample a candidate. Pure logic over times in milliseconds.
#pragma once

#include <cstdint>
#include <span>

namespace lathe::tuning {

enum class Sampling : std::uint8_t { go_on, enough, hopeless };

/// `samples` start with the very first launch. `best_ms` is the time to beat, or 0 while there is none.
/// A candidate whose samples are still falling always goes on.
[[nodiscard]] Sampling judge_samples(std::span<const double> samples, double best_ms);

/// The samples without the first launch and whatever warming up followed it. At least the last one remains.
[[nodiscard]] std::span<const double> settled(std::span<const double> samples);

} // namespace lathe::tuning
