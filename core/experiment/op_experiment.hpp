// Writes the experiment that runs one op and checks it against the op's reference.
#pragma once

#include "experiment.hpp"

#include <lathe/compute/op.hpp>

namespace lathe {

struct OpUse {
    std::vector<Named<std::string>> sizes;      ///< Expressions.
    std::vector<std::string> tensors;           ///< For each input, its TOML for [tensors]. Empty skips the input.
    std::vector<Named<std::string>> attributes; ///< Expressions.
    /// Which optional outputs to compute. Empty means none of them, unless the op has no other.
    std::vector<bool> asked;
};

/// The op's own example, on random tensors.
[[nodiscard]] OpUse example_use(const OpInfo& op);
[[nodiscard]] std::string op_experiment(const OpInfo& op, const OpUse& use);

/// The name of an output's tensor in that experiment: the operand's own, unless an input has it.
[[nodiscard]] std::string output_name(const OpInfo& op, std::size_t index);
/// What Op::bind takes for a list of outputs in which "-" skips one.
[[nodiscard]] std::vector<bool> asked_outputs(const std::vector<std::string>& names);

} // namespace lathe
