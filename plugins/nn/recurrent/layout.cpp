#include "layout.hpp"

#include <lathe/authoring/shape_rules.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::nn {
namespace {

using namespace authoring;

/// Keeps every side of a matrix product within the 32 bits that the libraries count in.
constexpr std::size_t longest_side = std::size_t{1} << 27U;
constexpr std::int64_t most_layers = 1024;

Network network_of(const OpCall& call) {
    return call.attributes.contains("input_forget")          ? Network::lstm
           : call.attributes.contains("linear_before_reset") ? Network::gru
                                                             : Network::rnn;
}

} // namespace

RecurrentLayout::RecurrentLayout(const OpCall& call)
    : type(call.type()), network(network_of(call)), input_count(network == Network::lstm ? in_p + 1 : in_h + 1),
      is_gradient(call.inputs.size() > input_count), batch_first(call.is_on("layout")),
      skips_input(call.attribute<std::string>("input_mode") == "skip"),
      is_reverse(call.attribute<std::string>("direction") == "reverse"),
      linear_before_reset(network == Network::gru && call.is_on("linear_before_reset")),
      input_forget(network == Network::lstm && call.is_on("input_forget")),
      directions(call.attribute<std::string>("direction") == "bidirectional" ? 2 : 1),
      clip(call.attribute<double>("clip")), dropout(call.attribute<double>("dropout")),
      seed(call.attribute<std::int64_t>("seed")) {
    if (!(clip >= 0 && clip <= 1e38)) {
        refuse("clip", "be from 0, for none, to 1e38", to_string(Attribute(clip)));
    }
    if (!(dropout >= 0 && dropout < 1)) {
        refuse("dropout", "be at least 0 and less than 1", to_string(Attribute(dropout)));
    }
    read_sizes(call);
    require_operands(call);
    read_activations(call);
}

void RecurrentLayout::read_sizes(const OpCall& call) {
    const TensorSpec& x = call.input(in_x);
    if (x.shape.size() != 3) {
        refuse("X", batch_first ? "be [batch, steps, features]" : "be [steps, batch, features]", to_string(x));
    }
    steps = x.shape[batch_first ? 1 : 0];
    batch = x.shape[batch_first ? 0 : 1];
    features = x.shape[2];
    if (std::ranges::max(x.shape) > longest_side || rows() > longest_side) {
        refuse("X", "have at most 2^27 features, and as many steps in all its sequences", to_string(x));
    }
    const auto count = call.attribute<std::int64_t>("num_layers");
    if (count < 1 || count > most_layers) {
        refuse("num_layers", fmt::format("be from 1 to {}", most_layers), std::to_string(count));
    }
    layers = count;
    const TensorSpec& r = call.input(in_r);
    if (r.shape.size() != 3 || r.shape[2] > longest_side / layers) {
        refuse("R", fmt::format("be [layers * directions, {} * hidden, hidden]", gates()), to_string(r));
    }
    hidden = r.shape[2];
    const auto given = call.attribute<std::int64_t>("hidden_size");
    if (given != 0 && given != static_cast<std::int64_t>(hidden)) {
        refuse("hidden_size", fmt::format("be {} as in R, or be left out", hidden), std::to_string(given));
    }
}

void RecurrentLayout::require_operands(const OpCall& call) const {
    require_shape(call, in_r, "R", {layers * directions, gate_width(), hidden});
    if (skips_input && features != hidden) {
        refuse("X", fmt::format("have the {} features of the state when input_mode is skip", hidden),
               to_string(call.input(in_x)));
    }
    const Shape weights{directions, gate_width(), first_column(layers)};
    if (!call.has(in_w) && (!skips_input || layers > 1)) {
        refuse("W", "have the shape " + to_string(weights), "missing");
    }
    require_shape(call, in_w, "W", weights);
    require_shape(call, in_b, "B", {layers * directions, 2 * gate_width()});
    require_shape(call, in_lengths, "sequence_lens", {batch});
    require_shape(call, in_h, "initial_h", state_shape());
    if (network == Network::lstm) {
        require_shape(call, in_c, "initial_c", state_shape());
        require_shape(call, in_p, "P", {layers * directions, 3 * hidden});
    }
}

void RecurrentLayout::read_activations(const OpCall& call) {
    using Names = std::vector<std::string>;
    const auto& given = call.attribute<Names>("activations");
    if (network == Network::rnn) {
        // ONNX's default has two names, whatever the direction.
        if (given.empty() || given.size() > 2 || (directions == 1 && given.front() != given.back())) {
            refuse("activations", "have one name, or one for each direction", to_string(Attribute(given)));
        }
        relu = (given.front() == "Relu" ? 1U : 0U) | (given.back() == "Relu" ? 2U : 0U);
        return;
    }
    const Names usual = network == Network::lstm ? Names{"Sigmoid", "Tanh", "Tanh"} : Names{"Sigmoid", "Tanh"};
    Names twice = usual;
    twice.insert(twice.end(), usual.begin(), usual.end());
    if (given != usual && given != twice) {
        refuse("activations", "be " + to_string(Attribute(usual)), to_string(Attribute(given)));
    }
}

std::size_t RecurrentLayout::first_column(std::size_t layer) const {
    return layer == 0 ? 0 : (skips_input ? 0 : features) + (layer - 1) * output_width();
}

double RecurrentLayout::flops() const {
    // A gradient runs the network forward, and then has two products for each of those.
    return (is_gradient ? 6 : 2) * static_cast<double>(rows() * directions * gate_width()) *
           static_cast<double>(first_column(layers) + layers * hidden);
}

Shape RecurrentLayout::y_shape() const {
    return batch_first ? Shape{batch, steps, directions, hidden} : Shape{steps, directions, batch, hidden};
}

Shape RecurrentLayout::state_shape() const {
    return batch_first ? Shape{batch, layers * directions, hidden} : Shape{layers * directions, batch, hidden};
}

Strides RecurrentLayout::y_strides() const {
    return batch_first ? row_strides(0, hidden) : Strides{0, batch * output_width(), hidden, batch * hidden};
}

Strides RecurrentLayout::state_strides() const {
    return batch_first ? Strides{0, 0, layers * output_width(), hidden} : Strides{0, 0, hidden, batch * hidden};
}

Strides RecurrentLayout::row_strides(std::size_t first, std::size_t width) const {
    const std::size_t row = directions * width;
    return {first, batch_first ? row : batch * row, batch_first ? steps * row : row, width};
}

} // namespace lathe::nn
