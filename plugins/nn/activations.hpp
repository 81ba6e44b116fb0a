// Activations, softmax and dropout on any backend. A gradient takes the forward op's input, and that of its output.
#pragma once

#include <lathe/compute/op_plan.hpp>

namespace lathe::nn {

[[nodiscard]] inline SharedTensor relu(const Backend& backend, const SharedTensor& x) {
    return std::move(run_op(backend, "relu", {&x}).front());
}

inline void relu_in_place(const Backend& backend, SharedTensor& x) {
    run_op(backend, "relu", {&x}, {&x}, {});
}

[[nodiscard]] inline SharedTensor relu_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& dy) {
    return std::move(run_op(backend, "relu_grad", {&x, &dy}).front());
}

[[nodiscard]] inline SharedTensor sigmoid(const Backend& backend, const SharedTensor& x) {
    return std::move(run_op(backend, "sigmoid", {&x}).front());
}

inline void sigmoid_in_place(const Backend& backend, SharedTensor& x) {
    run_op(backend, "sigmoid", {&x}, {&x}, {});
}

[[nodiscard]] inline SharedTensor sigmoid_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& dy) {
    return std::move(run_op(backend, "sigmoid_grad", {&x, &dy}).front());
}

[[nodiscard]] inline SharedTensor tanh(const Backend& backend, const SharedTensor& x) {
    return std::move(run_op(backend, "tanh", {&x}).front());
}

inline void tanh_in_place(const Backend& backend, SharedTensor& x) {
    run_op(backend, "tanh", {&x}, {&x}, {});
}

[[nodiscard]] inline SharedTensor tanh_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& dy) {
    return std::move(run_op(backend, "tanh_grad", {&x, &dy}).front());
}

/// `approximate` is "none" or "tanh".
[[nodiscard]] inline SharedTensor gelu(const Backend& backend, const SharedTensor& x,
                                       const std::string& approximate = "none") {
    return std::move(run_op(backend, "gelu", {&x}, Attributes{{"approximate", approximate}}).front());
}

inline void gelu_in_place(const Backend& backend, SharedTensor& x, const std::string& approximate = "none") {
    run_op(backend, "gelu", {&x}, {&x}, {{"approximate", approximate}});
}

[[nodiscard]] inline SharedTensor gelu_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& dy,
                                            const std::string& approximate = "none") {
    return std::move(run_op(backend, "gelu_grad", {&x, &dy}, Attributes{{"approximate", approximate}}).front());
}

/// exp(x), scaled so that each line along `axis` adds up to 1. A negative axis counts from the end.
[[nodiscard]] inline SharedTensor softmax(const Backend& backend, const SharedTensor& x, std::int64_t axis = -1) {
    return std::move(run_op(backend, "softmax", {&x}, Attributes{{"axis", axis}}).front());
}

inline void softmax_in_place(const Backend& backend, SharedTensor& x, std::int64_t axis = -1) {
    run_op(backend, "softmax", {&x}, {&x}, {{"axis", axis}});
}

[[nodiscard]] inline SharedTensor softmax_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& dy,
                                               std::int64_t axis = -1) {
    return std::move(run_op(backend, "softmax_grad", {&x, &dy}, Attributes{{"axis", axis}}).front());
}

[[nodiscard]] inline SharedTensor log_softmax(const Backend& backend, const SharedTensor& x, std::int64_t axis = -1) {
    return std::move(run_op(backend, "log_softmax", {&x}, Attributes{{"axis", axis}}).front());
}

inline void log_softmax_in_place(const Backend& backend, SharedTensor& x, std::int64_t axis = -1) {
    run_op(backend, "log_softmax", {&x}, {&x}, {{"axis", axis}});
}

[[nodiscard]] inline SharedTensor log_softmax_grad(const Backend& backend, const SharedTensor& x,
                                                   const SharedTensor& dy, std::int64_t axis = -1) {
    return std::move(run_op(backend, "log_softmax_grad", {&x, &dy}, Attributes{{"axis", axis}}).front());
}

struct DropoutOptions {
    double ratio = 0.5;
    std::int64_t seed = 0; ///< One seed drops the same elements on every device.
    bool training = true;

    [[nodiscard]] Attributes attributes() const {
        return {{"ratio", ratio}, {"seed", seed}, {"training_mode", std::int64_t{training ? 1 : 0}}};
    }
};

[[nodiscard]] inline SharedTensor dropout(const Backend& backend, const SharedTensor& x,
                                          const DropoutOptions& options) {
    return std::move(run_op(backend, "dropout", {&x}, options.attributes(), {true, false}).front());
}

struct Dropped {
    SharedTensor values;
    SharedTensor mask; ///< u8: 1 where an element is kept.
};

[[nodiscard]] inline Dropped dropout_with_mask(const Backend& backend, const SharedTensor& x,
                                               const DropoutOptions& options) {
    auto both = run_op(backend, "dropout", {&x}, options.attributes());
    return {std::move(both[0]), std::move(both[1])};
}

[[nodiscard]] inline SharedTensor dropout_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& dy,
                                               const DropoutOptions& options) {
    return std::move(run_op(backend, "dropout_grad", {&x, nullptr, nullptr, &dy}, options.attributes()).front());
}

} // namespace lathe::nn
