// The ops' results in f64.
#pragma once

#include <lathe/compute/op.hpp>

#include <utility>

namespace lathe::blas {

using Reference = std::vector<HostTensor>(const OpCall& call, const ReferenceInputs& inputs);

Reference gemm_reference, matmul_reference, syrk_reference, trsm_reference;
Reference gemv_reference, gbmv_reference, ger_reference;
Reference nrm2_reference, asum_reference, dot_reference;
Reference reduce_sum_reference, reduce_mean_reference, reduce_max_reference;
Reference transpose_reference;

/// `x`, repeated to fill a shape that it broadcasts to.
[[nodiscard]] HostTensor stretched(const HostTensor& x, const Shape& shape);

/// Calls `visit(index * strides)` for each index of `shape`, in row-major order.
template <typename Visit>
void walk(const Shape& shape, const Shape& strides, const Visit& visit) {
    Shape index(shape.size(), 0);
    std::size_t offset = 0;
    for (std::size_t left = element_count(shape); left > 0; --left) {
        visit(offset);
        for (std::size_t d = shape.size(); d-- > 0;) {
            offset += strides[d];
            if (++index[d] < shape[d]) {
                break;
            }
            offset -= strides[d] * std::exchange(index[d], 0);
        }
    }
}

} // namespace lathe::blas
