// The ops' results in f64.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::nn {

/// The gradient, when there is a second input.
[[nodiscard]] HostTensor softmax_reference(const OpCall& call, const ReferenceInputs& inputs, bool is_log);
[[nodiscard]] std::vector<HostTensor> layer_norm_reference(const OpCall& call, const ReferenceInputs& inputs);
[[nodiscard]] std::vector<HostTensor> layer_norm_grad_reference(const OpCall& call, const ReferenceInputs& inputs);
[[nodiscard]] std::vector<HostTensor> batch_norm_reference(const OpCall& call, const ReferenceInputs& inputs);
[[nodiscard]] std::vector<HostTensor> batch_norm_grad_reference(const OpCall& call, const ReferenceInputs& inputs);

} // namespace lathe::nn
