// Runs one case of a benchmark: a run whose times are taken cold, in batches and warm, over several rounds.
#pragma once

#include "../stage.hpp"

#include <lathe/benchmark/result.hpp>

namespace lathe::worker {

/// Gives `measured` what the run cannot hold: the samples, the libraries and the place.
void bench_job(const JobContext& context, const BenchmarkRule& rule, BenchmarkCase& measured);

} // namespace lathe::worker
