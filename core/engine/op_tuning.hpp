// Finds the fastest implementation and knobs of ops on a device, and adopts a user's kernels for one. What is found is
// stored on the device's own machine: see <lathe/compute/op_choices.hpp>.
#pragma once

#include "tuner.hpp"

#include <lathe/compute/op_choices.hpp>

namespace lathe {

struct OpTuningRequest {
    Choices choices;                ///< The device; and for `project`, its variant and values.
    std::vector<std::string> ops;   ///< Their own workloads are tuned. With none and no project, those of all ops.
    std::optional<Project> project; ///< The calls that its op steps make are tuned.
    std::uint64_t budget = 24;      ///< Configurations for each call.
    Timeouts timeouts;
    std::filesystem::path store; ///< As in a TuningRequest, like the next.
    bool fresh = false;
};

/// What came of one call.
struct OpOutcome {
    OpChoice choice;  ///< With no implementation when nothing was stored.
    std::string call; ///< "f32[2048, 4096]".
    double usual_ms = 0;
    double best_ms = 0;
    std::size_t configurations = 0;
    std::size_t failed = 0; ///< Of those.
    std::string message;    ///< Why nothing was stored, or else why the first of the failed ones failed.
};

/// Tunes each call that can be run in more than one way, and stores its winner at once. After a stop it gives the
/// outcomes so far. Throws an Error for an unknown op or device, and when a winner cannot be stored.
[[nodiscard]] std::vector<OpOutcome> tune_ops(const OpTuningRequest& request, const Control& control = {},
                                              const std::function<void(const OpOutcome&)>& on_outcome = {});

/// "portable GROUP=128 PER_ITEM=8".
[[nodiscard]] std::string describe_way(const OpChoice& choice);

// Each of these throws an Error that says why it could not be done.

[[nodiscard]] DeviceChoices ask_choices(const std::string& device, const Control& control = {});
/// Forgets the choices of one op, or of all. Gives how many there were.
std::size_t forget_op_choices(const std::string& device, const std::string& op, const Control& control = {});

struct AdoptionResult {
    std::string device; ///< Its id.
    bool adopted = false;
    std::vector<CaseResult> cases; ///< Unless it was adopted, the last one tells why.
};

/// Runs the op's conformance cases with `files` in place of Lathe's kernel files of the same names. If they pass, the
/// device uses them for that op from now on. An empty selector is the best device that runs portable kernels.
[[nodiscard]] AdoptionResult adopt_kernels(const std::string& device, const std::string& op, const KernelFiles& files,
                                           const Control& control = {}, const Timeouts& timeouts = {});
/// Goes back to Lathe's own kernels. False when none were adopted.
bool drop_adopted_kernels(const std::string& device, const std::string& op, const Control& control = {});

/// What Engine::copy_kernels put into a project, as it has been edited since.
struct CopiedKernels {
    std::string op;
    KernelFiles files;
};
/// Whether a step's source is one of a copy that Engine::copy_kernels made in this experiment.
[[nodiscard]] bool is_copied_kernel(std::string_view experiment, std::string_view source);
/// The first copy among the steps. Nothing when there is none.
[[nodiscard]] std::optional<CopiedKernels> copied_kernels(const Project& project);
/// The copy that a step belongs to.
[[nodiscard]] std::optional<CopiedKernels> copied_kernels(const Project& project, std::size_t step);

} // namespace lathe
