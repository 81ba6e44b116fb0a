// BLAS level 1. A vector is a tensor of any shape. Scalars stay on the device, as tensors of shape [].
#pragma once

#include <lathe/compute/op_plan.hpp>

namespace lathe::blas {

/// y = alpha * x + y.
inline void axpy(const Backend& backend, double alpha, const SharedTensor& x, SharedTensor& y) {
    run_op(backend, "axpy", {&x, &y}, {&y}, {{"alpha", alpha}});
}

/// x = alpha * x.
inline void scal(const Backend& backend, double alpha, SharedTensor& x) {
    run_op(backend, "scal", {&x}, {&x}, {{"alpha", alpha}});
}

/// y = x.
inline void copy(const Backend& backend, const SharedTensor& x, SharedTensor& y) {
    run_op(backend, "copy", {&x}, {&y}, {});
}

inline void swap(const Backend& backend, SharedTensor& x, SharedTensor& y) {
    run_op(backend, "swap", {&x, &y}, OpOutputs{&x, &y}, {});
}

/// The sum of magnitudes.
[[nodiscard]] inline SharedTensor asum(const Backend& backend, const SharedTensor& x) {
    return std::move(run_op(backend, "asum", {&x}).front());
}

[[nodiscard]] inline SharedTensor dot(const Backend& backend, const SharedTensor& x, const SharedTensor& y) {
    return std::move(run_op(backend, "dot", {&x, &y}).front());
}

/// The Euclidean norm. Squares that overflow or underflow the type do no harm.
[[nodiscard]] inline SharedTensor nrm2(const Backend& backend, const SharedTensor& x) {
    return std::move(run_op(backend, "nrm2", {&x}).front());
}

/// The offset, from 0, of the first element of greatest magnitude, as an i64.
[[nodiscard]] inline SharedTensor iamax(const Backend& backend, const SharedTensor& x) {
    return std::move(run_op(backend, "iamax", {&x}).front());
}

} // namespace lathe::blas
