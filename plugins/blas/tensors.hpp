// Arithmetic, reductions and transposition of tensors of any rank, by NumPy's rules.
#pragma once

#include <lathe/compute/op_plan.hpp>

namespace lathe::blas {

[[nodiscard]] inline SharedTensor add(const Backend& backend, const SharedTensor& a, const SharedTensor& b) {
    return std::move(run_op(backend, "add", {&a, &b}).front());
}

[[nodiscard]] inline SharedTensor sub(const Backend& backend, const SharedTensor& a, const SharedTensor& b) {
    return std::move(run_op(backend, "sub", {&a, &b}).front());
}

[[nodiscard]] inline SharedTensor mul(const Backend& backend, const SharedTensor& a, const SharedTensor& b) {
    return std::move(run_op(backend, "mul", {&a, &b}).front());
}

[[nodiscard]] inline SharedTensor div(const Backend& backend, const SharedTensor& a, const SharedTensor& b) {
    return std::move(run_op(backend, "div", {&a, &b}).front());
}

struct ReduceOptions {
    std::vector<std::int64_t> axes; ///< Empty for all. Negative ones count from the end.
    bool keep_dimensions = true;

    [[nodiscard]] Attributes attributes() const {
        return {{"axes", axes}, {"keepdims", std::int64_t{keep_dimensions}}};
    }
};

[[nodiscard]] inline SharedTensor reduce_sum(const Backend& backend, const SharedTensor& x,
                                             const ReduceOptions& options = {}) {
    return std::move(run_op(backend, "reduce_sum", {&x}, options.attributes()).front());
}

[[nodiscard]] inline SharedTensor reduce_mean(const Backend& backend, const SharedTensor& x,
                                              const ReduceOptions& options = {}) {
    return std::move(run_op(backend, "reduce_mean", {&x}, options.attributes()).front());
}

[[nodiscard]] inline SharedTensor reduce_max(const Backend& backend, const SharedTensor& x,
                                             const ReduceOptions& options = {}) {
    return std::move(run_op(backend, "reduce_max", {&x}, options.attributes()).front());
}

/// Dimension i of the result is dimension perm[i] of x. With no `perm`, the dimensions are reversed.
[[nodiscard]] inline SharedTensor transpose(const Backend& backend, const SharedTensor& x,
                                            std::vector<std::int64_t> perm = {}) {
    return std::move(run_op(backend, "transpose", {&x}, Attributes{{"perm", std::move(perm)}}).front());
}

} // namespace lathe::blas
