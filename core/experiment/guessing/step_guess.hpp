// Spells a guessed problem as the sizes, tensors, arguments and geometry of a step.
#pragma once

#include "../experiment.hpp"

#include <lathe/compute/signature.hpp>
#include <lathe/source/source.hpp>

namespace lathe::guessing {

// All values are TOML.

struct TensorGuess {
    std::string name;
    std::string type;
    std::string shape;
    std::string fill; ///< Empty for an output.

    [[nodiscard]] std::string table() const;
};

struct ArgumentGuess {
    std::string value;
    std::optional<TensorGuess> tensor;
};

struct StepGuess {
    std::vector<Named<std::string>> sizes;
    std::vector<ArgumentGuess> arguments; ///< One for each parameter.
    std::vector<Named<std::string>> geometry;
};

/// A name that `experiment` already has is used again where it is of the right kind, and avoided where it is not.
[[nodiscard]] StepGuess guess_step(const Experiment& experiment, const Source* source, const KernelInfo& kernel);

} // namespace lathe::guessing
