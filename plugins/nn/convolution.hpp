// Convolution on any backend. Layouts and options are those of ONNX's Conv.
#pragma once

#include <lathe/compute/op_plan.hpp>

namespace lathe::nn {

/// Each list has a number for each spatial axis, or is empty.
struct ConvOptions {
    std::vector<std::int64_t> strides;
    std::vector<std::int64_t> pads; ///< Before each axis, then after each.
    std::vector<std::int64_t> dilations;
    std::int64_t group = 1;
    std::string auto_pad = "NOTSET";
    std::string algorithm = "auto";
    std::int64_t workspace_limit = std::int64_t{1} << 28; ///< In bytes.
    bool allow_tf32 = false;

    [[nodiscard]] Attributes attributes() const {
        return {{"strides", strides},
                {"pads", pads},
                {"dilations", dilations},
                {"group", group},
                {"auto_pad", auto_pad},
                {"algorithm", algorithm},
                {"workspace_limit", workspace_limit},
                {"allow_tf32", std::int64_t{allow_tf32 ? 1 : 0}}};
    }
};

/// x is [images, channels, spatial axes...], and w is [filters, channels / group, taps...].
[[nodiscard]] inline SharedTensor conv(const Backend& backend, const SharedTensor& x, const SharedTensor& w,
                                       const ConvOptions& options = {}) {
    return std::move(run_op(backend, "conv", {&x, &w}, options.attributes()).front());
}

[[nodiscard]] inline SharedTensor conv(const Backend& backend, const SharedTensor& x, const SharedTensor& w,
                                       const SharedTensor& bias, const ConvOptions& options = {}) {
    return std::move(run_op(backend, "conv", {&x, &w, &bias}, options.attributes()).front());
}

struct ConvGradients {
    SharedTensor x;
    SharedTensor w;
    SharedTensor bias; ///< Empty when there is no bias.
};

/// `bias` may be null.
[[nodiscard]] inline ConvGradients conv_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& w,
                                             const SharedTensor* bias, const SharedTensor& dy,
                                             const ConvOptions& options = {}) {
    auto all = run_op(backend, "conv_grad", {&x, &w, bias, &dy}, options.attributes());
    return {std::move(all[0]), std::move(all[1]), std::move(all[2])};
}

/// The gradient of x alone.
[[nodiscard]] inline SharedTensor conv_data_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& w,
                                                 const SharedTensor& dy, const ConvOptions& options = {}) {
    return std::move(run_op(backend, "conv_grad", {&x, &w, nullptr, &dy}, options.attributes(), {true, false})[0]);
}

/// The gradient of w alone.
[[nodiscard]] inline SharedTensor conv_filter_grad(const Backend& backend, const SharedTensor& x, const SharedTensor& w,
                                                   const SharedTensor& dy, const ConvOptions& options = {}) {
    return std::move(run_op(backend, "conv_grad", {&x, &w, nullptr, &dy}, options.attributes(), {false, true})[1]);
}

} // namespace lathe::nn
