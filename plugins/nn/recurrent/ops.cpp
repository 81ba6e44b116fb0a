// Describes rnn, lstm, gru and their gradients.
#include "kernel_passes.hpp"
#include "reference.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>
#include <lathe/authoring/workloads.hpp>

#include <fmt/core.h>

#include <cmath>

namespace lathe::nn {
namespace {

using namespace authoring;
using Names = std::vector<std::string>;

/// A conformance case, before its shapes are worked out.
struct Sample {
    std::size_t steps;
    std::size_t batch;
    std::size_t features;
    std::size_t hidden;
    std::string given; ///< Which optional inputs it has: B, the states as S, and P.
    Attributes attributes;
    std::vector<double> lengths;
    std::vector<double> x;
};

OpCase case_of(Network network, Sample sample) {
    const auto is = [&](const char* name, const Attribute& value) {
        return sample.attributes.contains(name) && sample.attributes[name] == value;
    };
    const auto with = [&](char letter, Shape shape) {
        return sample.given.find(letter) != std::string::npos ? std::optional(std::move(shape)) : std::nullopt;
    };
    const std::size_t layers = std::get<std::int64_t>(sample.attributes.try_emplace("num_layers", 1L).first->second);
    const std::size_t directions = is("direction", "bidirectional") ? 2 : 1;
    const std::size_t parts = layers * directions;
    const std::size_t width = static_cast<std::size_t>(network) * sample.hidden;
    const bool skips = is("input_mode", "skip");
    const std::size_t columns = (skips ? 0 : sample.features) + (layers - 1) * directions * sample.hidden;
    Shape x{sample.steps, sample.batch, sample.features};
    Shape state{parts, sample.batch, sample.hidden};
    if (is("layout", 1L)) {
        std::swap(x[0], x[1]);
        std::swap(state[0], state[1]);
    }
    OpCase made{{x, skips && layers == 1 ? std::nullopt : std::optional(Shape{directions, width, columns}),
                 Shape{parts, width, sample.hidden}, with('B', {parts, 2 * width}), std::nullopt, with('S', state)},
                sample.attributes};
    if (network == Network::lstm) {
        made.inputs.insert(made.inputs.end(), {with('S', state), with('P', {parts, 3 * sample.hidden})});
    }
    if (!sample.lengths.empty()) {
        made.inputs[in_lengths] = Shape{sample.batch};
        made.values[in_lengths] = sample.lengths;
    }
    if (!sample.x.empty()) {
        made.values[in_x] = sample.x;
    }
    return made;
}

/// Each sample as it is, and again with the attribute that chooses the op's other kind of cell.
std::vector<OpCase> cases(Network network, const Attributes::value_type& other) {
    const Attributes::value_type both{"direction", "bidirectional"};
    const Attributes::value_type skip{"input_mode", "skip"};
    const Attributes::value_type batch_first{"layout", 1L};
    const auto layers = [](std::int64_t count) { return Attributes::value_type{"num_layers", count}; };
    const std::vector<Sample> samples{
        {5, 3, 7, 19, "BS", {{"hidden_size", 19L}}},
        {4, 2, 3, 5, "", {both}},
        {3, 5, 6, 9, "BS", {both, layers(3)}},
        {4, 3, 5, 7, "B", {layers(2)}},
        {6, 4, 3, 11, "BSP", {both, layers(3), {"dropout", 0.4}, {"seed", 77L}}, {6, 1, 0, 4}},
        {5, 3, 4, 6, "BSP", {both, layers(2), batch_first, {"dropout", 0.25}}, {2, 5, 3}},
        {4, 3, 2, 5, "BSP", {{"direction", "reverse"}, {"clip", 0.8}}, {3, 9, -1}},
        {3, 2, 7, 7, "B", {skip}},
        {3, 4, 5, 5, "S", {skip, both, layers(2), batch_first}},
        {2, 37, 45, 70, "BS"},
        {1, 1, 1, 1, "BS"},
        // What stands past the end of a sequence does not count.
        {2, 2, 1, 3, "BS", {both}, {2, 1}, {0.5, -1, 2, NAN}},
        {0, 2, 3, 4, "BS"},
        {3, 0, 3, 4, "BS"},
        {3, 2, 0, 4, "BS"},
        {3, 2, 4, 0, "BS"},
    };
    std::vector<OpCase> all;
    for (Sample sample : samples) {
        all.push_back(case_of(network, sample));
        sample.attributes.insert(other);
        all.push_back(case_of(network, sample));
    }
    // A NaN in one sequence, and an infinity, which saturates the gates, in another.
    all.push_back(case_of(network, {3, 3, 1, 4, "BS", {}, {}, {1, 2, -1, NAN, INFINITY, 0.5, 0, -2, 1}}));
    if (network == Network::rnn) {
        all.push_back(case_of(network, {4, 3, 5, 6, "BS", {both, {"activations", Names{"Tanh", "Relu"}}}}));
    }
    return all;
}

std::vector<AttributeInfo> attributes(Network network) {
    const std::map<Network, AttributeInfo> activations{
        {Network::rnn, {"activations", "One for all, or one for each direction", Names{"Tanh"}, {"Tanh", "Relu"}}},
        {Network::gru, {"activations", "Only the default", Names{"Sigmoid", "Tanh"}, {"Sigmoid", "Tanh"}}},
        {Network::lstm, {"activations", "Only the default", Names{"Sigmoid", "Tanh", "Tanh"}, {"Sigmoid", "Tanh"}}}};
    std::vector<AttributeInfo> all{
        {"direction", "In which order the steps are taken", "forward", {"forward", "reverse", "bidirectional"}},
        {"hidden_size", "The last size of R; may be left 0", 0L},
        activations.at(network),
        {"clip", "Bounds what each gate's activation takes; 0 for no bound", 0.0},
        switch_attribute("layout", "1 puts the batch first in X, Y and the states"),
        {"num_layers", "Each further layer takes the output of the one before", 1L},
        {"input_mode",
         "skip hands X to the first layer's gates as it is, with no weights",
         "linear",
         {"linear", "skip"}},
        {"dropout", "The share of a layer's outputs that the next layer gets as zeros", 0.0},
        {"seed", "Chooses those, the same on every device", 0L},
        allow_tf32()};
    if (network == Network::gru) {
        all.push_back(switch_attribute("linear_before_reset", "1 applies r after the product with R, as PyTorch does"));
    } else if (network == Network::lstm) {
        all.push_back(switch_attribute("input_forget", "1 makes f = 1 - i"));
    }
    return all;
}

OpInfo complete(OpInfo info, Network network) {
    const auto gates = static_cast<std::size_t>(network);
    const std::string width = gates == 1 ? "hidden" : fmt::format("{} * hidden", gates);
    const std::string state = "[layers * directions, batch, hidden]";
    info.plugin = "nn";
    info.inputs = {
        {"X", "[steps, batch, features]"},
        {.name = "W",
         .help = fmt::format("[directions, {}, features], with further layers' columns appended", width),
         .optional = true,
         .domain = Domain::weights},
        {.name = "R", .help = fmt::format("[layers * directions, {}, hidden]", width), .domain = Domain::weights},
        {"B", fmt::format("[layers * directions, 2 * {}]: the biases of W, then those of R", width), true},
        {.name = "sequence_lens",
         .help = "[batch]: the steps of each sequence",
         .optional = true,
         .type = ElementType::i32},
        {"initial_h", state, true}};
    info.outputs = {{"Y", "[steps, directions, batch, hidden]: the last layer's h at each step", true},
                    {"Y_h", state + ": the final h", true}};
    if (network == Network::lstm) {
        info.inputs.push_back({"initial_c", state, true});
        info.inputs.push_back({"P", "[layers * directions, 3 * hidden]: the peepholes of i, o and f", true});
        info.outputs.push_back({"Y_c", state + ": the final c", true});
    }
    info.attributes = attributes(network);
    info.types = {ElementType::f32, ElementType::f64};
    info.example = {{{"steps", 24}, {"batch", 16}, {"features", 32}, {"hidden", 64}},
                    {"[steps, batch, features]", fmt::format("[1, {}, features]", width),
                     fmt::format("[1, {}, hidden]", width), fmt::format("[1, 2 * {}]", width)}};
    return info;
}

void describe(Contribution& contribution, Network network, OpInfo info, const Attributes::value_type& other) {
    const auto shape_rule = [](const OpCall& call) {
        const RecurrentLayout layout(call);
        std::vector outputs(layout.network == Network::lstm ? 3 : 2, TensorSpec{call.type(), layout.state_shape()});
        outputs[out_y].shape = layout.y_shape();
        return outputs;
    };
    Op forward{.info = complete(std::move(info), network),
               .shape_rule = shape_rule,
               .reference = recurrent_reference,
               .flops = [](const OpCall& call) { return RecurrentLayout(call).flops(); },
               .cases = cases(network, other),
               .workloads =
                   [network](std::size_t elements) {
                       const std::size_t hidden = std::max<std::size_t>(square_side(elements) / 16, 1);
                       return std::vector{case_of(network, {50, 64, hidden, hidden, "B"})};
                   }};
    Names shapes(forward.info.outputs.size(), "[1, batch, hidden]");
    shapes[out_y] = "[steps, 1, batch, hidden]";
    Op gradient = gradient_of(
        forward, shapes, "Runs " + forward.info.name + " again, then the chain rule back through its steps and layers");
    gradient.reference = forward.reference;
    gradient.flops = forward.flops;
    // Some cases have no gradient for Y, and some have none for the final h.
    for (std::size_t index = 0; index < gradient.cases.size(); ++index) {
        if (index % 5 >= 3) {
            gradient.cases[index].inputs[forward.info.inputs.size() + (index % 5 == 3 ? out_y : out_h)].reset();
        }
    }
    contribution.ops.push_back(std::move(forward));
    contribution.ops.push_back(std::move(gradient));
}

void contribute(Contribution& contribution) {
    describe(contribution, Network::rnn,
             {.name = "rnn", .summary = "A plain recurrent network", .formula = "h = tanh or relu(W x + R h + B)"},
             {"activations", Names{"Relu"}});
    describe(
        contribution, Network::lstm,
        {.name = "lstm",
         .summary = "A long short-term memory network",
         .formula = "i, o, f, g = W x + R h + B; c = sigmoid(f) * c + sigmoid(i) * tanh(g); h = sigmoid(o) * tanh(c)"},
        {"input_forget", 1L});
    describe(contribution, Network::gru,
             {.name = "gru",
              .summary = "A network of gated recurrent units",
              .formula = "z, r = sigmoid(W x + R h + B); h = z * h + (1 - z) * tanh(W x + R (r * h) + B)"},
             {"linear_before_reset", 1L});
    for (const char* op : recurrent_ops) {
        add_portable(contribution, op, refuses_missing_f64, plan_portable_recurrent);
    }
}

} // namespace
} // namespace lathe::nn

LATHE_MODULE(lathe::nn::contribute)
