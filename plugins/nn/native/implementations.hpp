// Each function adds implementations for the CPU.
#pragma once

#include <lathe/compute/module.hpp>

namespace lathe::nn {

void add_native_batch_norm(Contribution& contribution);
void add_native_elementwise(Contribution& contribution);
void add_native_layer_norm(Contribution& contribution);
void add_native_softmax(Contribution& contribution);

} // namespace lathe::nn
