// What an experiment's op steps say: their attributes, and the reference that they imply for a tensor.
#pragma once

#include "bindings.hpp"

namespace lathe {

/// The step's own attributes, and those of Choices::values that the op has.
[[nodiscard]] Attributes step_attributes(const Bindings& bindings, const StepKeys& keys, const OpInfo& op);

/// A check's `equals`. "reference(y)" becomes the calls of the op steps that lead to y, over initial values.
[[nodiscard]] std::string expanded_check(const Bindings& bindings, const Check& check);

} // namespace lathe
