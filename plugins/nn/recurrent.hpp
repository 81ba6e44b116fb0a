// Recurrent networks on any backend. Layouts and options are those of ONNX's RNN, LSTM and GRU.
#pragma once

#include <lathe/compute/op_plan.hpp>

namespace lathe::nn {

/// What a network takes besides its input. All but `w` and `r` may be null, and `w` too for one layer that skips it.
struct RecurrentTensors {
    const SharedTensor* w = nullptr; ///< [directions, gates * hidden, features], with further layers' columns appended.
    const SharedTensor* r = nullptr; ///< [layers * directions, gates * hidden, hidden].
    const SharedTensor* bias = nullptr;
    const SharedTensor* sequence_lens = nullptr;
    const SharedTensor* initial_h = nullptr;
    const SharedTensor* initial_c = nullptr; ///< This and the next are for lstm alone.
    const SharedTensor* peepholes = nullptr;
};

struct RecurrentOptions {
    std::string direction = "forward"; ///< Or "reverse" or "bidirectional".
    std::int64_t num_layers = 1;
    double dropout = 0; ///< Between layers.
    std::int64_t seed = 0;
    bool skip_input = false;
    bool batch_first = false;
    double clip = 0;
    bool allow_tf32 = false;
    // Each of these belongs to one op, and the others refuse it.
    bool relu = false;                ///< rnn
    bool input_forget = false;        ///< lstm
    bool linear_before_reset = false; ///< gru

    [[nodiscard]] Attributes attributes() const {
        const auto number = [](bool is_on) { return std::int64_t{is_on ? 1 : 0}; };
        Attributes all{{"direction", direction},
                       {"num_layers", num_layers},
                       {"dropout", dropout},
                       {"seed", seed},
                       {"input_mode", skip_input ? "skip" : "linear"},
                       {"layout", number(batch_first)},
                       {"clip", clip},
                       {"allow_tf32", number(allow_tf32)}};
        if (relu) {
            all["activations"] = std::vector<std::string>{"Relu"};
        }
        if (input_forget) {
            all["input_forget"] = number(true);
        }
        if (linear_before_reset) {
            all["linear_before_reset"] = number(true);
        }
        return all;
    }
};

struct RecurrentResults {
    SharedTensor y; ///< [steps, directions, batch, hidden].
    SharedTensor h; ///< The final states.
    SharedTensor c; ///< Empty but for lstm.
};

/// The gradients of those. At least one must be given.
struct RecurrentResultGradients {
    const SharedTensor* y = nullptr;
    const SharedTensor* h = nullptr;
    const SharedTensor* c = nullptr;
};

/// Empty for a tensor that was not given.
struct RecurrentGradients {
    SharedTensor x;
    SharedTensor w;
    SharedTensor r;
    SharedTensor bias;
    SharedTensor initial_h;
    SharedTensor initial_c;
    SharedTensor peepholes;
};

namespace recurrent_call {

/// Gives `count` tensors. With `given`, they are the gradients.
inline std::vector<SharedTensor> run(const Backend& backend, const std::string& op, const SharedTensor& x,
                                     const RecurrentTensors& with, const RecurrentResultGradients* given,
                                     const RecurrentOptions& options, std::size_t count) {
    OpInputs inputs{&x, with.w, with.r, with.bias, with.sequence_lens, with.initial_h};
    if (op == "lstm") {
        inputs.insert(inputs.end(), {with.initial_c, with.peepholes});
    } else if (with.initial_c != nullptr || with.peepholes != nullptr || (given != nullptr && given->c != nullptr)) {
        throw Error(ErrorCategory::plugin, op + ": only lstm has a state c and peepholes");
    }
    if (given != nullptr) {
        inputs.insert(inputs.end(), {given->y, given->h, given->c});
        inputs.resize(inputs.size() - (op == "lstm" ? 0 : 1));
    }
    auto results = run_op(backend, given != nullptr ? op + "_grad" : op, inputs, options.attributes());
    while (results.size() < count) {
        results.emplace_back(TensorSpec{x.type(), {0}});
    }
    return results;
}

inline RecurrentResults forward(const Backend& backend, const std::string& op, const SharedTensor& x,
                                const RecurrentTensors& with, const RecurrentOptions& options) {
    auto all = run(backend, op, x, with, nullptr, options, 3);
    return {std::move(all[0]), std::move(all[1]), std::move(all[2])};
}

inline RecurrentGradients backward(const Backend& backend, const std::string& op, const SharedTensor& x,
                                   const RecurrentTensors& with, const RecurrentResultGradients& given,
                                   const RecurrentOptions& options) {
    auto all = run(backend, op, x, with, &given, options, 8);
    return {std::move(all[0]), std::move(all[1]), std::move(all[2]), std::move(all[3]),
            std::move(all[5]), std::move(all[6]), std::move(all[7])};
}

} // namespace recurrent_call

/// x is [steps, batch, features].
[[nodiscard]] inline RecurrentResults rnn(const Backend& backend, const SharedTensor& x, const RecurrentTensors& with,
                                          const RecurrentOptions& options = {}) {
    return recurrent_call::forward(backend, "rnn", x, with, options);
}

[[nodiscard]] inline RecurrentGradients rnn_grad(const Backend& backend, const SharedTensor& x,
                                                 const RecurrentTensors& with, const RecurrentResultGradients& given,
                                                 const RecurrentOptions& options = {}) {
    return recurrent_call::backward(backend, "rnn", x, with, given, options);
}

/// The gates are in the order i, o, f, c.
[[nodiscard]] inline RecurrentResults lstm(const Backend& backend, const SharedTensor& x, const RecurrentTensors& with,
                                           const RecurrentOptions& options = {}) {
    return recurrent_call::forward(backend, "lstm", x, with, options);
}

[[nodiscard]] inline RecurrentGradients lstm_grad(const Backend& backend, const SharedTensor& x,
                                                  const RecurrentTensors& with, const RecurrentResultGradients& given,
                                                  const RecurrentOptions& options = {}) {
    return recurrent_call::backward(backend, "lstm", x, with, given, options);
}

/// The gates are in the order z, r, h.
[[nodiscard]] inline RecurrentResults gru(const Backend& backend, const SharedTensor& x, const RecurrentTensors& with,
                                          const RecurrentOptions& options = {}) {
    return recurrent_call::forward(backend, "gru", x, with, options);
}

[[nodiscard]] inline RecurrentGradients gru_grad(const Backend& backend, const SharedTensor& x,
                                                 const RecurrentTensors& with, const RecurrentResultGradients& given,
                                                 const RecurrentOptions& options = {}) {
    return recurrent_call::backward(backend, "gru", x, with, given, options);
}

} // namespace lathe::nn
