// Compiles an experiment's kernels, and runs nothing.
#pragma once

#include "stage.hpp"

namespace lathe::worker {

void compile_job(const JobContext& context);

/// Puts a GPU's programs into the cache on disk, at a low priority, for another worker to load. For CUDA it needs
/// only Job::target, and never touches the card.
void build_ahead(const JobContext& context);

/// Where a tuning would run. Throws what would refuse every configuration, such as a missing source.
[[nodiscard]] Survey survey(const JobContext& context);

} // namespace lathe::worker
