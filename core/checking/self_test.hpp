// One conformance suite that every backend and every implementation of an op passes.
#pragma once

#include <lathe/compute/hardware.hpp>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace lathe {

struct Op;
struct PlanOptions;

enum class CaseOutcome : std::uint8_t { passed, failed, skipped };

[[nodiscard]] std::string_view to_string(CaseOutcome outcome);

struct CaseResult {
    std::string device; ///< Its id.
    std::string name;   ///< "core/fill", "gemm/cublas/f32".
    CaseOutcome outcome = CaseOutcome::passed;
    std::string message; ///< Why it failed or was skipped.
};

/// The cases for one device: the core's (memory, queues, launches, tensors moving to and from each other device),
/// then one for each op, implementation and type.
[[nodiscard]] std::vector<std::string> self_test_cases(const Hardware& hardware);

/// Runs one of them. A failure, a driver's included, is a result and not an exception.
[[nodiscard]] CaseResult run_self_test(const Hardware& hardware, const std::string& name);

/// Runs an op's cases, in each of its types, on its portable kernels with other knobs or other files. It ends at the
/// first failure, and is empty when the device has no such kernels. `on_start` gets the name of each case.
[[nodiscard]] std::vector<CaseResult> test_portable(const Hardware& hardware, const Op& op, const PlanOptions& options,
                                                    const std::function<void(const std::string&)>& on_start = {});

} // namespace lathe
