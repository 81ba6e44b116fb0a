// The names that a goal may count, and their values for one run.
#pragma once

#include <lathe/experiment/experiment.hpp>
#include <lathe/experiment/run.hpp>
#include <lathe/inspection/inspection.hpp>

#include <map>

namespace lathe::lessons {

/// By name. One that is absent is zero.
using Counts = std::map<std::string, std::uint64_t>;

[[nodiscard]] std::vector<std::string> count_names(const std::vector<std::string>& tensors);
/// Whether a name is among transfer_counts(). The others are among access_counts().
[[nodiscard]] bool is_transfer_count(std::string_view name);

[[nodiscard]] Counts access_counts(const std::vector<LaunchInspection>& launches);
/// The copies that a run's steps need when each device has memory of its own, which the emulator has not. The first
/// uploads and the reading of results are not among them.
[[nodiscard]] Counts transfer_counts(const Experiment& experiment, const Run& run);

} // namespace lathe::lessons
