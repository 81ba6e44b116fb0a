// The parts of the module that describes conv and conv_grad.
#pragma once

#include <lathe/compute/module.hpp>

namespace lathe::nn {

[[nodiscard]] std::vector<HostTensor> conv_reference(const OpCall& call, const ReferenceInputs& inputs);
[[nodiscard]] std::vector<HostTensor> conv_grad_reference(const OpCall& call, const ReferenceInputs& inputs);

void add_portable_convolution(Contribution& contribution);

} // namespace lathe::nn
