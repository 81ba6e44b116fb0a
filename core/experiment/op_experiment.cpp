#include "op_experiment.hpp"

#include "experiment_edit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lathe {
namespace {

std::string fill_for(const Operand& input, ElementType type, double largest_weight) {
    if (!is_floating(type)) {
        return "randint(1, 100)";
    }
    switch (input.domain) {
    case Domain::positive:
        return "uniform(0.5, 1.5)";
    case Domain::weights:
        return fmt::format("uniform(-{0:.3}, {0:.3})", largest_weight);
    case Domain::dominant:
        return "dominant";
    default:
        return "normal";
    }
}

ElementType example_type(const OpInfo& op) {
    return op.types.empty() || std::ranges::count(op.types, ElementType::f32) > 0 ? ElementType::f32 : op.types.front();
}

std::vector<bool> outputs_to_compute(const OpInfo& op, const OpUse& use) {
    const bool all = use.asked.empty() && std::ranges::all_of(op.outputs, &Operand::optional);
    std::vector<bool> computed;
    for (const Operand& output : op.outputs) {
        const std::size_t index = computed.size();
        // A gradient's outputs stand for its first inputs, and one that is skipped has no gradient.
        const bool exists = op.gradient_of.empty() || (index < use.tensors.size() && !use.tensors[index].empty() &&
                                                       !op.inputs[index].setting && !op.inputs[index].type);
        computed.push_back(!output.optional || (all && exists) || (index < use.asked.size() && use.asked[index]));
    }
    return computed;
}

std::string random_tensor_text(const Operand& input, ElementType type, const std::string& shape,
                               double largest_weight = 0.2) {
    return fmt::format(R"({{ type = "{}", shape = {}, fill = "{}" }})", to_string(type), toml_formula(shape),
                       fill_for(input, type, largest_weight));
}

/// What an experiment may have besides its use of the op.
struct Additions {
    std::string head;    ///< Top-level keys, and tables.
    std::string tensors; ///< More entries of [tensors].
    std::string step;    ///< More keys of the step.
    bool checked = true;
};

std::string experiment_text(const OpInfo& op, const OpUse& use, const Additions& more) {
    std::string text = fmt::format("format = {}\ntitle = {}\ndescription = {}\n", experiment_format,
                                   toml_string(op.name), toml_string(op.formula.empty() ? op.summary : op.formula));
    text += more.head;
    text += use.sizes.empty() ? "" : "\n[sizes]\n";
    for (const auto& [name, value] : use.sizes) {
        text += fmt::format("{} = {}\n", toml_key(name), toml_formula(value));
    }
    text += "\n[tensors]\n";
    std::vector<std::string> inputs;
    for (const std::string& tensor : use.tensors) {
        inputs.push_back(tensor.empty() ? "-" : op.inputs.at(inputs.size()).name);
        text += tensor.empty() ? "" : fmt::format("{} = {}\n", toml_key(inputs.back()), tensor);
    }
    text += more.tensors;
    std::vector<std::string> outputs;
    std::string checks;
    for (const bool computed : outputs_to_compute(op, use)) {
        outputs.push_back(computed ? output_name(op, outputs.size()) : "-");
        checks += computed ? fmt::format("\n[[check]]\ntensor = {}\nequals = {}\n", toml_string(outputs.back()),
                                         toml_string(fmt::format("reference({})", outputs.back())))
                           : "";
    }
    text += fmt::format("\n[[step]]\nop = {}\ninputs = {}\noutputs = {}\n", toml_string(op.name), toml_operands(inputs),
                        toml_operands(outputs));
    std::vector<std::string> attributes;
    for (const auto& [name, value] : use.attributes) {
        attributes.push_back(fmt::format("{} = {}", toml_key(name), toml_attribute(value)));
    }
    return text + (attributes.empty() ? "" : fmt::format("attributes = {{ {} }}\n", fmt::join(attributes, ", "))) +
           more.step + (more.checked ? checks : "");
}

/// A knob that a contender lacks stays at its first value, so that no configuration is there twice.
Additions search_space(const std::vector<Contender>& contenders) {
    std::vector<std::string> names;
    std::map<std::string, std::vector<std::int64_t>> lists;
    for (const Contender& contender : contenders) {
        names.push_back(toml_string(contender.name));
        for (const Knob& knob : contender.value) {
            std::vector<std::int64_t>& list = lists[knob.name];
            std::ranges::copy_if(knob.values, std::back_inserter(list),
                                 [&](std::int64_t value) { return std::ranges::count(list, value) == 0; });
        }
    }
    std::string params = fmt::format("{} = {}\n", implementation_parameter, toml_array(names));
    std::vector<std::string> restrictions;
    std::vector<std::string> knobs;
    for (const auto& [name, list] : lists) {
        params += fmt::format("{} = [{}]\n", name, fmt::join(list, ", "));
        knobs.push_back(fmt::format("{0} = \"{0}\"", name));
        for (const Contender& contender : contenders) {
            const auto own = std::ranges::find(contender.value, name, &Knob::name);
            const std::vector allowed = own != contender.value.end() ? own->values : std::vector{list.front()};
            if (allowed.size() < list.size()) {
                restrictions.push_back(toml_string(fmt::format("{} != '{}' or {} in [{}]", implementation_parameter,
                                                               contender.name, name, fmt::join(allowed, ", "))));
            }
        }
    }
    return {.head = fmt::format("restrictions = {}\n\n[params]\n{}", toml_array(restrictions), params),
            .step = fmt::format("implementation = \"{}\"\nknobs = {{ {} }}\n", implementation_parameter,
                                fmt::join(knobs, ", ")),
            .checked = false};
}

} // namespace

OpUse example_use(const OpInfo& op) {
    OpUse use;
    for (const auto& [name, value] : op.example.sizes) {
        use.sizes.push_back({name, std::to_string(value)});
    }
    for (const std::string& shape : op.example.shapes) {
        const Operand& input = op.inputs.at(use.tensors.size());
        const ElementType type = input.type.value_or(example_type(op));
        use.tensors.push_back(shape.empty() ? "" : random_tensor_text(input, type, shape));
    }
    for (const auto& [name, value] : op.example.attributes) {
        use.attributes.push_back({name, to_string(value)});
    }
    return use;
}

std::string op_experiment(const OpInfo& op, const OpUse& use) {
    return experiment_text(op, use, {});
}

std::string op_tuning_experiment(const OpInfo& op, const OpCall& call, const std::vector<Contender>& contenders) {
    OpUse use{.asked = call.asked};
    for (const std::optional<TensorSpec>& input : call.inputs) {
        const Operand& operand = op.inputs.at(use.tensors.size());
        // With larger weights, a recurrent network would blow up the differences in rounding.
        const auto terms = static_cast<double>(input && !input->shape.empty() ? input->shape.back() + 1 : 1);
        use.tensors.push_back(
            input ? random_tensor_text(operand, input->type, to_string(input->shape), 1 / std::sqrt(terms)) : "");
    }
    for (const AttributeInfo& attribute : op.attributes) {
        if (const Attribute& value = call.attributes.at(attribute.name); value != attribute.default_value) {
            use.attributes.push_back({attribute.name, to_string(value)});
        }
    }
    Additions more = search_space(contenders);
    // Declared outputs stay on the device from one candidate to the next.
    for (std::size_t index = 0; index < call.outputs.size(); ++index) {
        if (const TensorSpec& spec = call.outputs[index]; call.asked[index]) {
            more.tensors += fmt::format("{} = {{ type = \"{}\", shape = {} }}\n", toml_key(output_name(op, index)),
                                        to_string(spec.type), to_string(spec.shape));
        }
    }
    return experiment_text(op, use, more);
}

std::string output_name(const OpInfo& op, std::size_t index) {
    const std::string& name = op.outputs.at(index).name;
    return std::ranges::count(op.inputs, name, &Operand::name) > 0 ? name + "_out" : name;
}

std::vector<bool> asked_outputs(const std::vector<std::string>& names) {
    std::vector<bool> asked(names.size());
    std::transform(names.begin(), names.end(), asked.begin(), [](const std::string& name) { return name != "-"; });
    return asked;
}

} // namespace lathe
