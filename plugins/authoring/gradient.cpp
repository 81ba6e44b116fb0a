#include "gradient.hpp"

#include "shape_rules.hpp"

#include <lathe/base/error.hpp>

namespace lathe::authoring {
namespace {

bool has_gradient(const Operand& input) {
    return !input.type && !input.setting;
}

OpInfo gradient_info(const OpInfo& forward, const std::vector<std::string>& example_shapes, std::string formula) {
    OpInfo info = forward;
    info.name += "_grad";
    info.summary = "The gradients of " + forward.name;
    info.formula = std::move(formula);
    info.gradient_of = forward.name;
    info.outputs.clear();
    for (const Operand& input : forward.inputs) {
        info.outputs.push_back(
            {"d" + input.name, has_gradient(input) ? "The gradient of " + input.name : "Always empty", true});
    }
    // Inputs at the end that have no gradient need no place among the outputs.
    while (!has_gradient(forward.inputs.at(info.outputs.size() - 1))) {
        info.outputs.pop_back();
    }
    info.example.shapes.resize(forward.inputs.size());
    for (std::size_t index = 0; index < example_shapes.size(); ++index) {
        const std::string& name = forward.outputs.at(index).name;
        info.inputs.push_back({"d" + name, "The gradient of " + name, example_shapes.size() > 1});
        info.example.shapes.push_back(example_shapes[index]);
    }
    return info;
}

/// The forward op's calls, with an input for the gradient of each of its first outputs.
std::vector<OpCase> with_output_gradients(const Op& forward, std::vector<OpCase> samples, std::size_t gradients) {
    for (OpCase& sample : samples) {
        const OpCall call = forward.bind_case(sample, forward.info.types.front());
        sample.inputs.resize(forward.info.inputs.size());
        for (std::size_t index = 0; index < gradients; ++index) {
            sample.inputs.emplace_back(call.outputs[index].shape);
        }
    }
    return samples;
}

} // namespace

Op gradient_of(const Op& forward, const std::vector<std::string>& example_shapes, std::string formula) {
    Op op{.info = gradient_info(forward.info, example_shapes, std::move(formula)),
          .tolerance_factor = forward.tolerance_factor};
    const std::size_t count = forward.info.inputs.size();
    op.shape_rule = [count, info = op.info, rule = forward.shape_rule,
                     outputs = forward.info.outputs.size()](const OpCall& call) {
        OpCall forward_call{call.inputs, call.attributes, {}, std::vector<bool>(outputs)};
        forward_call.inputs.resize(count);
        const std::vector<TensorSpec> results = rule(forward_call);
        bool any = false;
        for (std::size_t index = count; index < call.inputs.size(); ++index) {
            require_shape(call, index, info.inputs[index].name, results.at(index - count).shape);
            any = any || call.has(index);
        }
        if (!any) {
            throw Error(ErrorCategory::plugin,
                        "it needs the gradient of at least one output, such as " + info.inputs[count].name);
        }
        std::vector<TensorSpec> gradients;
        for (std::size_t index = 0; index < info.outputs.size(); ++index) {
            gradients.push_back(call.has(index) && has_gradient(info.inputs[index]) ? call.input(index)
                                                                                    : TensorSpec{call.type(), {0}});
        }
        return gradients;
    };
    op.cases = with_output_gradients(forward, forward.cases, example_shapes.size());
    op.shape_class = forward.shape_class;
    if (forward.workloads) {
        op.workloads = [forward, gradients = example_shapes.size()](std::size_t elements) {
            return with_output_gradients(forward, forward.workloads(elements), gradients);
        };
    }
    return op;
}

HostTensor no_gradient() {
    return HostTensor::from<double>({0}, {});
}

} // namespace lathe::authoring
