// Measures how fast a device computes.
#pragma once

#include "rig.hpp"

namespace lathe::worker {

/// Multiply-adds in f16, f32 or f64.
[[nodiscard]] Figure measure_arithmetic(Rig& rig, ElementType type);

/// By the vendor's matrix product, since no portable instruction reaches what that does. f32 stands for tf32.
[[nodiscard]] Figure measure_tensor_cores(const Rig& rig, ElementType type);

} // namespace lathe::worker
