// softmax, log_softmax and their gradients.
#include "division.hpp"
#include "layouts.hpp"
#include "ops.hpp"
#include "references.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/workloads.hpp>

namespace lathe::nn {
namespace {

using namespace authoring;

std::vector<OpCase> softmax_cases() {
    const auto axis = [](std::int64_t index) { return Attributes{{"axis", index}}; };
    // A mask that hides whole pieces of a long line.
    std::vector<double> masked(9001, -std::numeric_limits<double>::infinity());
    masked[5000] = 1.5;
    masked.back() = -0.5;
    return {{{Shape{7, 93}}, {}, 4},
            {{Shape{5, 1000}}, {}, 4},
            {{Shape{3, 4097}}, {}, 4},
            {{Shape{300'007}}, {}, 4},
            {{Shape{70'001, 3}}},
            {{Shape{3, 7, 93}}, axis(1), 4},
            {{Shape{2, 1031, 300}}, axis(-2), 4},
            {{Shape{20'011, 3}}, axis(0), 4},
            {{Shape{7, 93}}, {}, 1000},
            {{Shape{2, 9001}}, {}, 1000},
            {{Shape{2, 9001}}, {}, 1, {{0, masked}}},
            {{Shape{7, 2}}, {}, 1, {{0, special_values()}}},
            {{Shape{2, 14}}, axis(0), 1, {{0, {0.5, -1, 2, special_values()[3], special_values()[5]}}}},
            {{Shape{5, 1}}},
            {{Shape{3, 0}}},
            {{Shape{2, 40'004}}, {}, 4}};
}

std::vector<OpCase> softmax_workloads(std::size_t elements) {
    std::vector<OpCase> calls;
    for (const Shape& shape : row_workloads(elements)) {
        calls.push_back({{shape}});
    }
    return calls;
}

/// The kernels take the op's inputs in order. `file` is also how their names start.
std::unique_ptr<Plan> plan_softmax(const Backend& backend, const OpCall& call, const std::string& file, int is_log) {
    const Division division(backend, call.type(), softmax_lines(call), {call.inputs.size()});
    const Program program = division.program(backend, file + ".cl");
    const auto after = [](Buffers inputs, std::vector<Argument> arguments) {
        std::vector<Argument> all;
        for (const Buffer* input : inputs) {
            all.emplace_back(*input);
        }
        all.insert(all.end(), arguments.begin(), arguments.end());
        return all;
    };
    if (division.is_whole()) {
        return plan_from(
            [=, whole = program.kernel(file + "_whole")](const Queue& queue, Buffers inputs, Buffers outputs) mutable {
                division.launch(queue, whole, after(inputs, {*outputs[0], is_log}));
            });
    }
    return plan_from(
        [=, measure = program.kernel(file + "_measure"), combine = program.kernel(file + "_combine"),
         apply = program.kernel(file + "_apply"), of_pieces = division.piece_summaries(backend),
         of_lines = division.line_summaries(backend)](const Queue& queue, Buffers inputs, Buffers outputs) mutable {
            division.launch(queue, measure, after(inputs, {of_pieces, is_log}));
            division.launch_combining(queue, combine, {of_pieces, of_lines, is_log});
            division.launch(queue, apply, after(inputs, {*outputs[0], of_lines, is_log}));
        });
}

void add_pair(Contribution& contribution, OpInfo info, std::string derivative, bool is_log) {
    info.plugin = "nn";
    info.inputs = {{"input", "At least one dimension"}};
    info.outputs = {{"output", "The same shape; may be the input", false, 0}};
    info.attributes = {{"axis", "Negative values count from the end", std::int64_t{-1}}};
    info.types = {ElementType::f32, ElementType::f64};
    info.example = {{{"m", 512}, {"n", 1024}}, {"[m, n]"}};
    const auto reference = [is_log](const OpCall& call, const ReferenceInputs& inputs) {
        return std::vector{softmax_reference(call, inputs, is_log)};
    };
    const Op forward{.info = std::move(info),
                     .shape_rule =
                         [](const OpCall& call) {
                             static_cast<void>(softmax_lines(call));
                             return std::vector{call.input(0)};
                         },
                     .reference = reference,
                     // A comparison, a subtraction, an exponential, an addition and a multiplication.
                     .flops = flops_per_element(5),
                     .cases = softmax_cases(),
                     .shape_class = [](const OpCall& call) { return line_class(call, softmax_lines(call)); },
                     .workloads = softmax_workloads};
    Op backward = gradient_of(forward, {"[m, n]"}, std::move(derivative));
    backward.reference = reference;
    backward.flops = flops_per_element(9);
    for (const Op& op : {forward, backward}) {
        contribution.ops.push_back(op);
        add_portable(contribution, op.info.name, refuses_missing_f64,
                     [is_log](const Backend& backend, const OpCall& call) {
                         return plan_softmax(backend, call, call.inputs.size() == 1 ? "softmax" : "softmax_grad",
                                             is_log ? 1 : 0);
                     });
    }
}

} // namespace

void describe_softmax(Contribution& contribution) {
    add_pair(contribution,
             {.name = "softmax",
              .summary = "Turns each line along an axis into probabilities",
              .formula = "output = exp(input) / sum of exp(input) along axis"},
             "dinput = output * (doutput - sum of output * doutput along axis)", false);
    add_pair(contribution,
             {.name = "log_softmax",
              .summary = "The logarithm of softmax, without its underflow",
              .formula = "output = input - log(sum of exp(input) along axis)"},
             "dinput = doutput - softmax(input) * sum of doutput along axis", true);
}

} // namespace lathe::nn
