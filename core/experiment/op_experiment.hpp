// Writes the experiment that runs one op and checks it against the op's reference.
#pragma once

#include "experiment.hpp"

#include <lathe/compute/knobs.hpp>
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

/// An implementation that can run a call, with the knobs that it offers for it.
using Contender = Named<std::vector<Knob>>;
/// The parameter that holds the implementation's name in op_tuning_experiment(). The others are named as the knobs.
inline constexpr std::string_view implementation_parameter = "IMPLEMENTATION";
/// A call on random tensors, whose space is each contender with each combination of its knobs. The first contender's
/// usual values are the default. It has no check, so a tuning compares every output with the default's.
[[nodiscard]] std::string op_tuning_experiment(const OpInfo& op, const OpCall& call,
                                               const std::vector<Contender>& contenders);

/// The name of an output's tensor in that experiment: the operand's own, unless an input has it.
[[nodiscard]] std::string output_name(const OpInfo& op, std::size_t index);
/// What Op::bind takes for a list of outputs in which "-" skips one.
[[nodiscard]] std::vector<bool> asked_outputs(const std::vector<std::string>& names);

} // namespace lathe
