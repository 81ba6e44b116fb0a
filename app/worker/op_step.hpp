// The call that an op step makes.
#pragma once

#include "tensor_set.hpp"

namespace lathe::worker {

/// `tensors` holds what the earlier steps have made, and gains this one's outputs.
[[nodiscard]] OpCall bind_step(const Stage& stage, const StepKeys& keys, const Op& op, TensorSet& tensors);

/// Planning may compile, so it has the time limit of a compile.
void announce_planning(Reporter& reporter, const Op& op);

} // namespace lathe::worker
