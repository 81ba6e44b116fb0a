// The call that an op step makes.
#pragma once

#include "tensor_set.hpp"

namespace lathe::worker {

/// `tensors` holds what the earlier steps have made, and gains this one's outputs.
[[nodiscard]] OpCall bind_step(const Stage& stage, const StepKeys& keys, const Op& op, TensorSet& tensors);

} // namespace lathe::worker
