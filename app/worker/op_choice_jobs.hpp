// The requests of <lathe/engine/op_tuning.hpp>.
#pragma once

#include "stage.hpp"

#include <lathe/engine/op_problem.hpp>

namespace lathe::worker {

/// For the workloads of these ops, or of all.
[[nodiscard]] std::vector<OpProblem> workload_problems(const Hardware& hardware, const std::vector<std::string>& ops,
                                                       Reporter& reporter);
/// For the calls that the job's op steps make.
[[nodiscard]] std::vector<OpProblem> step_problems(const JobContext& context);

/// Stores the files if they pass the op's cases. Never empty, and a failure comes last.
[[nodiscard]] std::vector<CaseResult> adopt(const Hardware& hardware, const Op& op, const KernelFiles& files,
                                            Reporter& reporter);

} // namespace lathe::worker
