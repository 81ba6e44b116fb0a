// Layer and batch normalisation on any backend, as in ONNX.
#pragma once

#include <lathe/compute/op_plan.hpp>

namespace lathe::nn {

struct LayerNormOptions {
    std::int64_t axis = -1; ///< The first of the dimensions that are normalised together.
    double epsilon = 1e-5;

    [[nodiscard]] Attributes attributes() const { return {{"axis", axis}, {"epsilon", epsilon}}; }
};

struct NormGradients {
    SharedTensor x;
    SharedTensor scale;
    SharedTensor bias; ///< Empty when there is no bias.
};

/// `scale` and `bias` have the dimensions of x from the axis on. `bias` may be null.
[[nodiscard]] inline SharedTensor layer_norm(const Backend& backend, const SharedTensor& x, const SharedTensor& scale,
                                             const SharedTensor* bias, const LayerNormOptions& options = {}) {
    return std::move(run_op(backend, "layer_norm", {&x, &scale, bias}, options.attributes(), {true, false}).front());
}

[[nodiscard]] inline NormGradients layer_norm_grad(const Backend& backend, const SharedTensor& x,
                                                   const SharedTensor& scale, const SharedTensor* bias,
                                                   const SharedTensor& dy, const LayerNormOptions& options = {}) {
    auto all = run_op(backend, "layer_norm_grad", {&x, &scale, bias, &dy}, options.attributes());
    return {std::move(all[0]), std::move(all[1]), std::move(all[2])};
}

/// Each tensor has an element for each channel.
struct BatchNormLayer {
    SharedTensor scale;
    SharedTensor bias;
    SharedTensor mean;
    SharedTensor variance;
    double epsilon = 1e-5;
    double momentum = 0.9; ///< The share of `mean` and `variance` that stays in a training step.

    [[nodiscard]] OpInputs inputs(const SharedTensor& x) const { return {&x, &scale, &bias, &mean, &variance}; }
    [[nodiscard]] Attributes attributes(bool training) const {
        return {{"epsilon", epsilon}, {"momentum", momentum}, {"training_mode", std::int64_t{training ? 1 : 0}}};
    }
};

/// By the layer's statistics. x is [images, channels, ...].
[[nodiscard]] inline SharedTensor batch_norm(const Backend& backend, const SharedTensor& x,
                                             const BatchNormLayer& layer) {
    return std::move(run_op(backend, "batch_norm", layer.inputs(x), layer.attributes(false), {true, false}).front());
}

/// By the batch's own statistics, towards which it moves the layer's.
[[nodiscard]] inline SharedTensor batch_norm_training(const Backend& backend, const SharedTensor& x,
                                                      BatchNormLayer& layer) {
    SharedTensor y(x.spec());
    run_op(backend, "batch_norm", layer.inputs(x), OpOutputs{&y, &layer.mean, &layer.variance}, layer.attributes(true));
    return y;
}

[[nodiscard]] inline NormGradients batch_norm_grad(const Backend& backend, const SharedTensor& x,
                                                   const BatchNormLayer& layer, const SharedTensor& dy, bool training) {
    OpInputs inputs = layer.inputs(x);
    inputs.push_back(&dy);
    auto all = run_op(backend, "batch_norm_grad", inputs, layer.attributes(training), {true, true, true});
    return {std::move(all[0]), std::move(all[1]), std::move(all[2])};
}

} // namespace lathe::nn
