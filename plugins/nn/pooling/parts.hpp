// The parts of the two modules for pooling and lrn.
#pragma once

#include <lathe/compute/module.hpp>

namespace lathe::nn {

void describe_pools(Contribution& contribution);
void describe_lrn(Contribution& contribution);
void add_portable_pools(Contribution& contribution);

/// For max_pool and average_pool alike.
[[nodiscard]] std::vector<HostTensor> pool_reference(const OpCall& call, const ReferenceInputs& inputs);
[[nodiscard]] std::vector<HostTensor> pool_grad_reference(const OpCall& call, const ReferenceInputs& inputs);

void add_native_pools(Contribution& contribution);
void add_native_lrn(Contribution& contribution);

} // namespace lathe::nn
