// A call of gemm or matmul in the terms that every BLAS library takes. Matrices are row-major; offsets and strides
// count elements.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::blas {

struct Offsets {
    std::size_t a = 0;
    std::size_t b = 0;
    std::size_t y = 0;
};

/// Y[m, n] = alpha * A[m, k] * B[k, n] + beta * C, for each matrix of a batch.
struct Product {
    TensorSpec output;
    std::size_t m = 1;
    std::size_t n = 1;
    std::size_t k = 1;
    bool transpose_a = false; ///< Whether it is stored as [k, m].
    bool transpose_b = false;
    bool allows_tf32 = false;
    double alpha = 1;
    double beta = 0;              ///< 0 when there is no C.
    std::size_t c_row_stride = 0; ///< 0 along a dimension that C is repeated in.
    std::size_t c_column_stride = 0;

    /// Broadcasting makes a batch uneven, so it is cut into runs of matrices that lie `step` apart.
    std::size_t run_length = 1;
    Offsets step;
    Shape runs; ///< The dimensions that count the runs, and the inputs' strides along them.
    Shape a_run_strides;
    Shape b_run_strides;

    [[nodiscard]] std::size_t run_count() const { return element_count(runs); }
    /// Where the matrices at one place of one run start.
    [[nodiscard]] Offsets start(std::size_t run, std::size_t place = 0) const;

    [[nodiscard]] std::size_t leading_a() const { return transpose_a ? m : k; }
    [[nodiscard]] std::size_t leading_b() const { return transpose_b ? k : n; }
    [[nodiscard]] double flops() const { return 2 * static_cast<double>(output.size()) * static_cast<double>(k); }
};

/// Both refuse inputs that do not fit together.
[[nodiscard]] Product gemm_product(const OpCall& call);
[[nodiscard]] Product matmul_product(const OpCall& call);

} // namespace lathe::blas
