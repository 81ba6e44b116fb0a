#include "references.hpp"

#include "layouts.hpp"

#include <lathe/authoring/plans.hpp>

#include <Eigen/Core>

#include <algorithm>

namespace lathe::nn {
namespace {

using namespace authoring;
using Eigen::ArrayXd;
using Eigen::Index;

/// Eigen adds in order, which loses too much on a long line to judge f64 by.
double sum(const ArrayXd& terms) {
    long double total = 0;
    for (const double term : terms) {
        total += term;
    }
    return static_cast<double>(total);
}

double mean(const ArrayXd& terms) {
    return sum(terms) / static_cast<double>(std::max<Index>(terms.size(), 1));
}

/// Takes lines out of the inputs, and puts together an output of their shape.
class LineWalk {
public:
    /// Element `place` of line `line` is at [place / run, line, place % run].
    explicit LineWalk(const Channels& shape) : shape_(shape), output_(shape.size()) {}

    [[nodiscard]] ArrayXd take(std::span<const double> tensor, std::size_t line) const {
        ArrayXd values(static_cast<Index>(shape_.count()));
        for (std::size_t batch = 0; batch < shape_.batch; ++batch) {
            std::ranges::copy(tensor.subspan(start(batch, line), shape_.run), values.data() + batch * shape_.run);
        }
        return values;
    }
    void put(std::size_t line, const ArrayXd& values) {
        for (std::size_t batch = 0; batch < shape_.batch; ++batch) {
            std::copy_n(values.data() + batch * shape_.run, shape_.run, output_.data() + start(batch, line));
        }
    }
    [[nodiscard]] HostTensor output(const OpCall& call) const {
        return HostTensor::from<double>(call.input(0).shape, output_);
    }

private:
    [[nodiscard]] std::size_t start(std::size_t batch, std::size_t line) const {
        return (batch * shape_.channels + line) * shape_.run;
    }

    Channels shape_;
    std::vector<double> output_;
};

struct Normalised {
    double centre;
    double variance;
    double inverse; ///< 1 / sqrt(variance + epsilon).
    ArrayXd values;

    Normalised(const OpCall& call, const ArrayXd& x, double given_mean, double given_variance)
        : centre(given_mean), variance(given_variance),
          inverse(1 / std::sqrt(variance + call.attribute<double>("epsilon"))), values((x - centre) * inverse) {}
    /// By its own statistics.
    Normalised(const OpCall& call, const ArrayXd& x) : Normalised(call, x, mean(x), mean((x - mean(x)).square())) {}

    /// The gradient of x from that of `values`, when the statistics are its own.
    [[nodiscard]] ArrayXd backward(const ArrayXd& g) const {
        return inverse * (g - mean(g) - values * mean(g * values));
    }
};

Normalised normalised_channel(const OpCall& call, const ReferenceInputs& inputs, const ArrayXd& x,
                              std::size_t channel) {
    return call.is_on("training_mode")
               ? Normalised(call, x)
               : Normalised(call, x, values_of(inputs, 3)[channel], values_of(inputs, 4)[channel]);
}

ArrayXd array_of(const ReferenceInputs& inputs, std::size_t index) {
    const std::span<const double> values = values_of(inputs, index);
    return Eigen::Map<const ArrayXd>(values.data(), static_cast<Index>(values.size()));
}

HostTensor tensor_of(const TensorSpec& spec, const ArrayXd& values) {
    return HostTensor::from<double>(spec.shape, {values.data(), spec.size()});
}

} // namespace

HostTensor softmax_reference(const OpCall& call, const ReferenceInputs& inputs, bool is_log) {
    const Lines lines = softmax_lines(call);
    const auto length = static_cast<Index>(lines.length);
    const Eigen::InnerStride<> stride(static_cast<Index>(lines.inner));
    return HostTensor::build<double>(call.input(0).shape, [&](std::span<double> output) {
        for (std::size_t index = 0; !output.empty() && index < lines.count(); ++index) {
            const std::size_t first = index / lines.inner * lines.length * lines.inner + index % lines.inner;
            const auto take = [&](std::size_t input) -> ArrayXd {
                return Eigen::Map<const ArrayXd, 0, Eigen::InnerStride<>>(&values_of(inputs, input)[first], length,
                                                                          stride);
            };
            ArrayXd line = take(0);
            const Index largest = std::max_element(line.begin(), line.end()) - line.begin();
            line -= double{line[largest]};
            // Eigen's own exp() clamps its argument, so it would not give 0 for minus infinity.
            const ArrayXd powers = line.unaryExpr([](double value) { return std::exp(value); });
            const ArrayXd y = powers / sum(powers);
            if (inputs.size() == 1) {
                line = is_log ? ArrayXd(line - std::log(sum(powers))) : y;
            } else if (line = take(1); is_log) {
                line -= y * sum(line);
            } else {
                line -= double{line[largest]}; // It changes nothing, but keeps the digits where one y is nearly 1.
                line = y * (line - sum(y * line));
            }
            Eigen::Map<ArrayXd, 0, Eigen::InnerStride<>>(&output[first], length, stride) = line;
        }
    });
}

std::vector<HostTensor> layer_norm_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const Channels rows = layer_norm_rows(call);
    const ArrayXd scale = array_of(inputs, 1);
    const ArrayXd bias = call.has(2) ? array_of(inputs, 2) : ArrayXd::Zero(scale.size());
    LineWalk walk(rows);
    Eigen::ArrayX2d statistics(static_cast<Index>(rows.channels), 2);
    for (std::size_t row = 0; row < rows.channels; ++row) {
        const Normalised line(call, walk.take(values_of(inputs, 0), row));
        walk.put(row, line.values * scale + bias);
        statistics.row(static_cast<Index>(row)) << line.centre, line.inverse;
    }
    return {walk.output(call), tensor_of(call.outputs[1], statistics.col(0)),
            tensor_of(call.outputs[2], statistics.col(1))};
}

std::vector<HostTensor> layer_norm_grad_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const Channels rows = layer_norm_rows(call);
    const ArrayXd scale = array_of(inputs, 1);
    ArrayXd of_scale = ArrayXd::Zero(scale.size());
    ArrayXd of_bias = of_scale;
    LineWalk walk(rows);
    for (std::size_t row = 0; row < rows.channels; ++row) {
        const Normalised line(call, walk.take(values_of(inputs, 0), row));
        const ArrayXd dy = walk.take(values_of(inputs, 3), row);
        walk.put(row, line.backward(dy * scale));
        of_scale += dy * line.values;
        of_bias += dy;
    }
    return {walk.output(call), tensor_of(call.outputs[1], of_scale), tensor_of(call.outputs[2], of_bias)};
}

std::vector<HostTensor> batch_norm_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const Channels shape = batch_norm_channels(call);
    const double renewal = renewal_of(call);
    ArrayXd means = array_of(inputs, 3);
    ArrayXd variances = array_of(inputs, 4);
    LineWalk walk(shape);
    for (std::size_t channel = 0; channel < shape.channels; ++channel) {
        const Normalised line = normalised_channel(call, inputs, walk.take(values_of(inputs, 0), channel), channel);
        walk.put(channel, line.values * values_of(inputs, 1)[channel] + values_of(inputs, 2)[channel]);
        if (const auto index = static_cast<Index>(channel); renewal != 0) {
            means[index] = (1 - renewal) * means[index] + renewal * line.centre;
            variances[index] = (1 - renewal) * variances[index] + renewal * line.variance;
        }
    }
    return {walk.output(call), tensor_of(call.outputs[1], means), tensor_of(call.outputs[2], variances)};
}

std::vector<HostTensor> batch_norm_grad_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const Channels shape = batch_norm_channels(call);
    const bool is_training = call.is_on("training_mode");
    Eigen::ArrayX4d gradients(static_cast<Index>(shape.channels), 4);
    LineWalk walk(shape);
    for (std::size_t channel = 0; channel < shape.channels; ++channel) {
        const Normalised line = normalised_channel(call, inputs, walk.take(values_of(inputs, 0), channel), channel);
        const ArrayXd dy = walk.take(values_of(inputs, 5), channel);
        const double scale = values_of(inputs, 1)[channel];
        const double of_scale = sum(dy * line.values);
        walk.put(channel, scale * (is_training ? line.backward(dy) : ArrayXd(line.inverse * dy)));
        gradients.row(static_cast<Index>(channel)) << of_scale, sum(dy),
            is_training ? 0 : -scale * line.inverse * sum(dy),
            is_training ? 0 : -scale * line.inverse * line.inverse * of_scale / 2;
    }
    std::vector outputs{walk.output(call)};
    for (Index column = 0; column < gradients.cols(); ++column) {
        outputs.push_back(tensor_of(call.input(1), gradients.col(column)));
    }
    return outputs;
}

} // namespace lathe::nn
