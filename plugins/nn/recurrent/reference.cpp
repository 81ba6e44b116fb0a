// ONNX's equations in f64, one gate and one direction at a time. The tape gives the gradients.
#include "reference.hpp"

#include "kernels/dropout_mask.h"
#include "layout.hpp"
#include "tape.hpp"

#include <lathe/authoring/plans.hpp>

#include <cmath>

namespace lathe::nn {
namespace {

Slopes plus(double a, double b) {
    return {a + b, 1, 1};
}
Slopes minus(double a, double b) {
    return {a - b, 1, -1};
}
Slopes times(double a, double b) {
    return {a * b, b, a};
}
Slopes clipped(double a, double limit) {
    return std::abs(a) > limit ? Slopes{std::copysign(limit, a), 0} : Slopes{a, 1};
}
Slopes sigmoid(double a, double /*unused*/) {
    const double value = 1 / (1 + std::exp(-a));
    return {value, value * (1 - value)};
}
Slopes hyperbolic_tangent(double a, double /*unused*/) {
    const double value = std::tanh(a);
    return {value, 1 - value * value};
}
Slopes relu(double a, double /*unused*/) {
    return {a < 0 ? 0 : a, a > 0 ? 1.0 : 0.0};
}

class Model {
public:
    Model(const OpCall& call, const ReferenceInputs& inputs)
        : r_(call), tape_(r_.is_gradient), lengths_(authoring::values_of(inputs, in_lengths)) {
        for (std::size_t index = 0; index < r_.input_count; ++index) {
            const std::span<const double> values = authoring::values_of(inputs, index);
            inputs_.push_back(inputs[index] ? tape_.matrix(1, values.size(), values) : nullptr);
        }
        inputs_.resize(in_p + 1);
        for (const Shape& shape : {r_.y_shape(), r_.state_shape(), r_.state_shape()}) {
            outputs_.push_back(tape_.matrix(1, element_count(shape)));
        }
        Value below = inputs_[in_x];
        for (std::size_t layer = 0; layer < r_.layers; ++layer) {
            const Value output = tape_.matrix(r_.rows(), r_.output_width());
            for (std::size_t direction = 0; direction < r_.directions; ++direction) {
                run(layer, direction, below, output);
            }
            below = r_.drops() ? dropped(layer, output) : output;
        }
    }

    [[nodiscard]] std::vector<HostTensor> results(const OpCall& call, const ReferenceInputs& inputs) {
        for (std::size_t index = r_.input_count; index < call.inputs.size(); ++index) {
            std::ranges::copy(authoring::values_of(inputs, index), outputs_[index - r_.input_count]->gradients.begin());
        }
        tape_.rewind();
        std::vector<HostTensor> tensors;
        for (const TensorSpec& spec : call.outputs) {
            const std::size_t index = tensors.size();
            tensors.push_back(authoring::tabulate(spec.shape, [&](std::size_t offset) {
                return (r_.is_gradient ? inputs_[index]->gradients : outputs_[index]->values)[offset];
            }));
        }
        return tensors;
    }

private:
    /// The weights of one gate of one direction of one layer.
    struct Gate {
        Value w; ///< Null for a skipped input.
        Value r;
        Value w_bias;
        Value r_bias;
        Value peephole; ///< Null where there is none.
    };

    struct State {
        Value h;
        Value c;
    };

    [[nodiscard]] Value constant(double value) const {
        return tape_.matrix(r_.batch, r_.hidden, std::vector(r_.batch * r_.hidden, value));
    }
    /// [batch, hidden] of an input that may be skipped.
    Value lines(RecurrentInput input, std::size_t first, std::size_t row_stride) {
        return inputs_[input] ? tape_.part(inputs_[input], first, row_stride, r_.batch, r_.hidden) : constant(0);
    }
    Value add(const Value& a, const Value& b) { return tape_.each(a, b, plus); }
    Value scale(const Value& a, const Value& b) { return tape_.each(a, b, times); }
    Value activate(Slopes (*function)(double, double), const Value& sum) {
        const Value limit = constant(r_.clip);
        return tape_.each(r_.clip > 0 ? tape_.each(sum, limit, clipped) : sum, limit, function);
    }

    Gate gate_of(std::size_t layer, std::size_t direction, std::size_t gate) {
        const std::size_t h = r_.hidden;
        const std::size_t part = layer * r_.directions + direction;
        const std::size_t columns = r_.first_column(r_.layers);
        const std::size_t w_first = (direction * r_.gates() + gate) * h * columns + r_.first_column(layer);
        return {layer == 0 && r_.skips_input ? nullptr
                                             : tape_.part(inputs_[in_w], w_first, columns, h, r_.input_width(layer)),
                tape_.part(inputs_[in_r], (part * r_.gates() + gate) * h * h, h, h, h),
                lines(in_b, (2 * part * r_.gates() + gate) * h, 0),
                lines(in_b, ((2 * part + 1) * r_.gates() + gate) * h, 0),
                inputs_[in_p] && gate < 3 ? lines(in_p, (3 * part + gate) * h, 0) : nullptr};
    }

    Value from_input(const Gate& gate, const Value& x) {
        return add(gate.w ? tape_.product(x, gate.w) : x, gate.w_bias);
    }
    Value from_state(const Gate& gate, const Value& h) { return add(tape_.product(h, gate.r), gate.r_bias); }
    Value sum(const Gate& gate, const Value& x, const State& state) {
        const Value both = add(from_input(gate, x), from_state(gate, state.h));
        return gate.peephole ? add(both, scale(gate.peephole, state.c)) : both;
    }

    State advance(const std::vector<Gate>& gates, std::size_t direction, const Value& x, const State& state) {
        if (r_.network == Network::rnn) {
            return {activate((r_.relu >> direction & 1U) != 0 ? relu : hyperbolic_tangent, sum(gates[0], x, state)),
                    state.c};
        }
        const Value first = activate(sigmoid, sum(gates[0], x, state));
        if (r_.network == Network::gru) {
            const Value reset = activate(sigmoid, sum(gates[1], x, state));
            const Value remembered = r_.linear_before_reset ? scale(reset, from_state(gates[2], state.h))
                                                            : from_state(gates[2], scale(reset, state.h));
            const Value candidate = activate(hyperbolic_tangent, add(from_input(gates[2], x), remembered));
            return {add(scale(tape_.each(constant(1), first, minus), candidate), scale(first, state.h)), state.c};
        }
        const Value forget =
            r_.input_forget ? tape_.each(constant(1), first, minus) : activate(sigmoid, sum(gates[2], x, state));
        const Value c =
            add(scale(forget, state.c), scale(first, activate(hyperbolic_tangent, sum(gates[3], x, state))));
        const Value output = activate(sigmoid, sum(gates[1], x, {state.h, c}));
        return {scale(output, tape_.each(c, constant(0), hyperbolic_tangent)), c};
    }

    /// `below` and `output` have a row for each row of X.
    void run(std::size_t layer, std::size_t direction, const Value& below, const Value& output) {
        std::vector<Gate> gates;
        while (gates.size() < r_.gates()) {
            gates.push_back(gate_of(layer, direction, gates.size()));
        }
        const Strides states = r_.state_strides();
        const Strides y = r_.y_strides();
        const std::size_t own = (layer * r_.directions + direction) * states.direction;
        const std::size_t width = r_.input_width(layer);
        const std::size_t rows_apart = r_.batch_first ? r_.steps : 1;
        State state{lines(in_h, own, states.batch), lines(in_c, own, states.batch)};
        for (std::size_t step = 0; step < r_.steps && r_.batch > 0; ++step) {
            const std::size_t time = r_.is_reverse || direction == 1 ? r_.steps - 1 - step : step;
            const std::size_t row = r_.batch_first ? time : time * r_.batch;
            const auto is_active = [&](std::size_t sequence, std::size_t /*column*/) {
                return lengths_.empty() || static_cast<double>(time) < lengths_[sequence];
            };
            const Value x = tape_.either(is_active, tape_.part(below, row * width, rows_apart * width, r_.batch, width),
                                         tape_.matrix(r_.batch, width));
            const State next = advance(gates, direction, x, state);
            state = {tape_.either(is_active, next.h, state.h), tape_.either(is_active, next.c, state.c)};
            const Value shown = tape_.either(is_active, next.h, constant(0));
            if (layer + 1 == r_.layers) {
                tape_.put(shown, outputs_[out_y], time * y.time + direction * y.direction, y.batch);
            } else {
                tape_.put(shown, output, row * output->columns + direction * r_.hidden, rows_apart * output->columns);
            }
        }
        tape_.put(state.h, outputs_[out_h], own, states.batch);
        tape_.put(state.c, outputs_[out_c], own, states.batch);
    }

    Value dropped(std::size_t layer, const Value& output) {
        const Value mask = tape_.matrix(output->rows, output->columns);
        const std::size_t size = mask->values.size();
        for (std::size_t i = 0; i < size; ++i) {
            mask->values[i] =
                dropout_keeps(r_.seed, layer * size + i, r_.dropping().threshold) ? r_.dropping().factor : 0;
        }
        return scale(output, mask);
    }

    RecurrentLayout r_;
    Tape tape_;
    std::span<const double> lengths_;
    std::vector<Value> inputs_;
    std::vector<Value> outputs_;
};

} // namespace

std::vector<HostTensor> recurrent_reference(const OpCall& call, const ReferenceInputs& inputs) {
    return Model(call, inputs).results(call, inputs);
}

} // namespace lathe::nn
