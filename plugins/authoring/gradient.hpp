// Describes the gradient of an op from the op's own description.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::authoring {

/// NAME_grad: it takes the forward inputs, then the gradients of the first outputs, and gives one gradient for each
/// input. Each of those is optional, and is empty for an input that is skipped or is not a floating tensor.
/// `example_shapes` has an expression for each output that takes a gradient, in the sizes of the forward example.
/// The cases are the forward op's. `reference` and `flops` are left for the caller.
[[nodiscard]] Op gradient_of(const Op& forward, const std::vector<std::string>& example_shapes, std::string formula);

/// The result of a gradient's reference for an input that has none.
[[nodiscard]] HostTensor no_gradient();

} // namespace lathe::authoring
