// Linear algebra on any backend. Inputs move to the backend's device, and results stay there until they are read.
#pragma once

#include "matrices.hpp"
#include "tensors.hpp"
#include "vectors.hpp"

namespace lathe::blas {

struct GemmOptions {
    double alpha = 1;
    double beta = 1; ///< With 0, C is not read, so a NaN in it does not spread.
    bool transpose_a = false;
    bool transpose_b = false;
    bool allow_tf32 = false;

    [[nodiscard]] Attributes attributes() const {
        return {{"alpha", alpha},
                {"beta", beta},
                {"transA", std::int64_t{transpose_a}},
                {"transB", std::int64_t{transpose_b}},
                {"allow_tf32", std::int64_t{allow_tf32}}};
    }
};

/// alpha * a * b, for matrices.
[[nodiscard]] inline SharedTensor gemm(const Backend& backend, const SharedTensor& a, const SharedTensor& b,
                                       const GemmOptions& options = {}) {
    return std::move(run_op(backend, "gemm", {&a, &b, nullptr}, options.attributes()).front());
}

/// alpha * a * b + beta * c, where c is broadcast to the product's shape.
[[nodiscard]] inline SharedTensor gemm(const Backend& backend, const SharedTensor& a, const SharedTensor& b,
                                       const SharedTensor& c, const GemmOptions& options = {}) {
    return std::move(run_op(backend, "gemm", {&a, &b, &c}, options.attributes()).front());
}

/// c = alpha * a * b + beta * c, as in BLAS. With a beta of 0, c need not have been written.
inline void gemm_in_place(const Backend& backend, const SharedTensor& a, const SharedTensor& b, SharedTensor& c,
                          const GemmOptions& options = {}) {
    run_op(backend, "gemm", {&a, &b, options.beta == 0 ? nullptr : &c}, {&c}, options.attributes());
}

/// The matrix product by NumPy's rules: vectors are promoted, and leading dimensions are batches that broadcast.
[[nodiscard]] inline SharedTensor matmul(const Backend& backend, const SharedTensor& a, const SharedTensor& b,
                                         bool allow_tf32 = false) {
    return std::move(run_op(backend, "matmul", {&a, &b}, Attributes{{"allow_tf32", std::int64_t{allow_tf32}}}).front());
}

} // namespace lathe::blas
