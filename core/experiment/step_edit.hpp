// Adds, removes and reorders an experiment's steps in its text, so that the data still flows from each to the next.
// Every function throws an Error, and gives no text that parse_experiment() would refuse.
#pragma once

#include "experiment.hpp"

#include <lathe/compute/op.hpp>

namespace lathe {

/// The tensor that a step chiefly reads and the one that it chiefly writes. Either is empty where there is none.
struct StepFlow {
    std::string input;
    std::string output;
};

/// An op's are its first. A kernel's output is the last of its arguments that has had no values so far.
[[nodiscard]] StepFlow flow_of(const Experiment& experiment, std::size_t step);

/// `stem`, or `stem` with a number, such that no size, parameter or tensor has that name.
[[nodiscard]] std::string free_name(const Experiment& experiment, const std::string& stem);

/// What a new step reads.
struct Feed {
    std::string tensor;             ///< Empty for nothing.
    std::optional<TensorSpec> spec; ///< Nothing when it is unknown.
};

/// Adds a last step with the op's example, whose first input is `feed`. The example's other inputs become random
/// tensors, in shapes that follow the feed's. After nothing but ops, its outputs are checked against the reference.
[[nodiscard]] std::string append_op_step(const std::string& text, const OpInfo& op, const Feed& feed);

struct StarterKernel {
    std::string experiment;
    std::string source; ///< For a file called `name`.cpp or `name`.cl.
};
/// Adds a last step with a kernel `name` that copies `feed`, which needs its spec: C++, or else portable.
[[nodiscard]] StarterKernel append_kernel_step(const std::string& text, const std::string& name, bool cpp,
                                               const Feed& feed);

/// Later steps read its input in place of its output. Checks and tensors that only it needed go with it.
[[nodiscard]] std::string remove_step(const std::string& text, std::size_t step);
/// Exchanges a step with the next. If one fed the other, that is turned round too.
[[nodiscard]] std::string swap_steps(const std::string& text, std::size_t step);

/// Sets an entry of an op's `inputs` or `outputs`, which are `list`. "-" skips the operand.
[[nodiscard]] std::string set_operand(const std::string& text, const Placed<std::vector<std::string>>& list,
                                      std::size_t index, const std::string& name);
/// The same for an output of step `step`. Later steps and the checks follow it to its new name.
[[nodiscard]] std::string rename_output(const std::string& text, std::size_t step,
                                        const Placed<std::vector<std::string>>& list, std::size_t index,
                                        const std::string& name);

} // namespace lathe
