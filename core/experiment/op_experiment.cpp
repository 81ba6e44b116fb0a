#include "op_experiment.hpp"

#include "experiment_edit.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

std::string fill_for(const Operand& input, ElementType type) {
    if (!is_floating(type)) {
        return "randint(1, 100)";
    }
    switch (input.domain) {
    case Domain::positive:
        return "uniform(0.5, 1.5)";
    case Domain::weights:
        return "uniform(-0.2, 0.2)";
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

/// The names as TOML, without the skipped ones at the end.
std::string name_list(std::vector<std::string> names) {
    while (!names.empty() && names.back() == "-") {
        names.pop_back();
    }
    std::ranges::transform(names, names.begin(), toml_string);
    return toml_array(names);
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
        use.tensors.push_back(shape.empty() ? ""
                                            : fmt::format(R"({{ type = "{}", shape = {}, fill = "{}" }})",
                                                          to_string(type), toml_formula(shape), fill_for(input, type)));
    }
    for (const auto& [name, value] : op.example.attributes) {
        use.attributes.push_back({name, to_string(value)});
    }
    return use;
}

std::string op_experiment(const OpInfo& op, const OpUse& use) {
    std::string text = fmt::format("format = {}\ntitle = {}\ndescription = {}\n", experiment_format,
                                   toml_string(op.name), toml_string(op.formula.empty() ? op.summary : op.formula));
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
    std::vector<std::string> outputs;
    std::string checks;
    for (const bool computed : outputs_to_compute(op, use)) {
        outputs.push_back(computed ? output_name(op, outputs.size()) : "-");
        checks += computed ? fmt::format("\n[[check]]\ntensor = {}\nequals = {}\n", toml_string(outputs.back()),
                                         toml_string(fmt::format("reference({})", outputs.back())))
                           : "";
    }
    text += fmt::format("\n[[step]]\nop = {}\ninputs = {}\noutputs = {}\n", toml_string(op.name), name_list(inputs),
                        name_list(outputs));
    std::vector<std::string> attributes;
    for (const auto& [name, value] : use.attributes) {
        // A list of strings is no list of expressions.
        const bool has_text = value.find_first_of("\"'") != std::string::npos;
        attributes.push_back(
            fmt::format("{} = {}", toml_key(name), has_text ? toml_string(value) : toml_formula(value)));
    }
    return text + (attributes.empty() ? "" : fmt::format("attributes = {{ {} }}\n", fmt::join(attributes, ", "))) +
           checks;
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
