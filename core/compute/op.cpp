#include "op.hpp"

#include "module_loader.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/units.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

[[noreturn]] void refuse(const std::string& why) {
    throw Error(ErrorCategory::plugin, why);
}

void check_choice(const AttributeInfo& info, const Attribute& value) {
    const auto* list = std::get_if<std::vector<std::string>>(&value);
    const auto* text = std::get_if<std::string>(&value);
    for (const std::string& given : list != nullptr ? *list : std::vector{text != nullptr ? *text : to_string(value)}) {
        if (!info.choices.empty() && std::ranges::count(info.choices, given) == 0) {
            refuse(
                fmt::format("{} must be {}, but is {}", info.name, fmt::join(info.choices, " or "), to_string(value)));
        }
    }
}

Attributes complete_attributes(const OpInfo& info, const Attributes& given) {
    Attributes complete;
    for (const AttributeInfo& attribute : info.attributes) {
        complete[attribute.name] = attribute.default_value;
    }
    for (const auto& [name, value] : given) {
        const auto slot = complete.find(name);
        if (slot == complete.end()) {
            refuse(fmt::format("it has no attribute '{}'{}", name, suggestion_from_keys(name, complete)));
        }
        const auto* integer = std::get_if<std::int64_t>(&value);
        if (value.index() == slot->second.index()) {
            slot->second = value;
        } else if (integer != nullptr && std::holds_alternative<double>(slot->second)) {
            slot->second = static_cast<double>(*integer);
        } else {
            constexpr std::array kinds{"an integer", "a number", "a string", "a list of integers", "a list of strings"};
            refuse(fmt::format("{} must be {}, but is {}", name, kinds.at(slot->second.index()), to_string(value)));
        }
    }
    for (const AttributeInfo& attribute : info.attributes) {
        check_choice(attribute, complete[attribute.name]);
    }
    return complete;
}

void check_inputs(const OpInfo& info, const std::vector<std::optional<TensorSpec>>& inputs) {
    std::vector<std::string> names;
    for (const Operand& operand : info.inputs) {
        names.push_back(operand.optional ? "[" + operand.name + "]" : operand.name);
    }
    for (std::size_t index = 0; index < std::max(inputs.size(), names.size()); ++index) {
        const bool given = index < inputs.size() && inputs[index];
        if (index >= names.size() || (!given && !info.inputs[index].optional)) {
            const bool may_be_shifted = index >= inputs.size() && index > 0 && info.inputs[index - 1].optional;
            refuse(fmt::format("it takes {}, but {}{}", fmt::join(names, ", "),
                               index >= names.size() ? fmt::format("got {} inputs", inputs.size())
                                                     : names[index] + " is missing",
                               may_be_shifted ? "; write - in the place of each input that is skipped" : ""));
        }
    }
    if (!inputs.empty() && inputs[0] && std::count(info.types.begin(), info.types.end(), inputs[0]->type) == 0) {
        std::vector<std::string_view> types;
        std::transform(info.types.begin(), info.types.end(), std::back_inserter(types),
                       [](auto t) { return to_string(t); });
        refuse(fmt::format("{} must be of {}, but is {}", info.inputs[0].name, fmt::join(types, " or "),
                           to_string(*inputs[0])));
    }
    for (std::size_t index = 1; index < inputs.size() && inputs[0]; ++index) {
        const Operand& operand = info.inputs[index];
        const ElementType expected = operand.type.value_or(inputs[0]->type);
        if (inputs[index] && !operand.setting && inputs[index]->type != expected) {
            refuse(fmt::format("{} must be {}{}, but is {}", operand.name, to_string(expected),
                               operand.type ? "" : " like the first input", to_string(*inputs[index])));
        }
    }
}

std::vector<bool> complete_asked(const OpInfo& info, std::vector<bool> asked) {
    if (asked.size() > info.outputs.size()) {
        refuse(fmt::format("it gives {}, but {} are named", format_count(info.outputs.size(), "output"), asked.size()));
    }
    asked.resize(info.outputs.size(), asked.empty());
    for (std::size_t index = 0; index < asked.size(); ++index) {
        if (!asked[index] && !info.outputs[index].optional) {
            refuse(fmt::format("its output {} cannot be left out", info.outputs[index].name));
        }
    }
    return asked;
}

Attribute setting_from(const HostTensor& tensor, const AttributeInfo& attribute) {
    constexpr std::size_t longest = 1024;
    const bool is_list = std::holds_alternative<std::vector<std::int64_t>>(attribute.default_value);
    if (is_list ? tensor.shape().size() > 1 || tensor.size() > longest : tensor.size() != 1) {
        refuse(fmt::format("{} must be {}, but is {}", attribute.name, is_list ? "a short list" : "one number",
                           to_string(tensor.spec())));
    }
    if (std::holds_alternative<double>(attribute.default_value)) {
        return to_double(tensor.at(0));
    }
    std::vector<std::int64_t> integers(tensor.size());
    for (std::size_t index = 0; index < integers.size(); ++index) {
        if (!store_scalar(ElementType::i64, tensor.at(index), reinterpret_cast<std::byte*>(&integers[index]))) {
            refuse(
                fmt::format("{} must hold whole numbers, but has {}", attribute.name, format_scalar(tensor.at(index))));
        }
    }
    return is_list ? Attribute(integers) : Attribute(integers.front());
}

} // namespace

std::string to_string(const Attribute& attribute) {
    return std::visit(
        []<typename T>(const T& value) {
            if constexpr (std::is_arithmetic_v<T>) {
                return fmt::format("{}", value);
            } else if constexpr (std::is_same_v<T, std::string>) {
                return fmt::format("\"{}\"", value);
            } else if constexpr (std::is_same_v<T, std::vector<std::string>>) {
                return value.empty() ? std::string("[]") : fmt::format("[\"{}\"]", fmt::join(value, "\", \""));
            } else {
                return fmt::format("[{}]", fmt::join(value, ", "));
            }
        },
        attribute);
}

OpCall Op::bind(std::vector<std::optional<TensorSpec>> inputs, const Attributes& attributes,
                std::vector<bool> asked) const {
    try {
        check_inputs(info, inputs);
        inputs.resize(info.inputs.size());
        for (std::size_t index = 0; index < inputs.size(); ++index) {
            if (info.inputs[index].setting) {
                inputs[index].reset();
            }
        }
        OpCall call{
            std::move(inputs), complete_attributes(info, attributes), {}, complete_asked(info, std::move(asked))};
        call.outputs = shape_rule(call);
        return call;
    } catch (const Error& error) {
        throw error.within(info.name);
    }
}

Attributes Op::with_settings(Attributes attributes,
                             const std::function<std::optional<HostTensor>(std::size_t)>& read) const {
    try {
        for (std::size_t index = 0; index < info.inputs.size(); ++index) {
            const std::string& name = info.inputs[index].name;
            const std::optional<HostTensor> tensor = info.inputs[index].setting ? read(index) : std::nullopt;
            const auto attribute = std::ranges::find(info.attributes, name, &AttributeInfo::name);
            if (tensor && attribute != info.attributes.end() &&
                !attributes.emplace(name, setting_from(*tensor, *attribute)).second) {
                refuse(name + " is given twice, as an input and as an attribute");
            }
        }
        return attributes;
    } catch (const Error& error) {
        throw error.within(info.name);
    }
}

OpCall Op::bind_case(const OpCase& sample, ElementType type) const {
    std::vector<std::optional<TensorSpec>> specs;
    for (const auto& shape : sample.inputs) {
        const ElementType own = info.inputs.at(specs.size()).type.value_or(type);
        specs.push_back(shape ? std::optional(TensorSpec{own, *shape}) : std::nullopt);
    }
    return bind(std::move(specs), sample.attributes);
}

double Op::tolerance_factor_for(ElementType output, bool allows_tf32) const {
    // TF32 keeps 10 of the 23 bits of each factor, which is as coarse as f16.
    constexpr double for_tf32 = 100;
    return tolerance_factor * (allows_tf32 && output == ElementType::f32 ? for_tf32 : 1);
}

Work Op::work(const OpCall& call) const {
    Work total{flops ? flops(call) : 0, 0};
    for (const auto& input : call.inputs) {
        total.bytes += input ? static_cast<double>(input->bytes()) : 0;
    }
    for (std::size_t index = 0; index < call.outputs.size(); ++index) {
        total.bytes += call.wants(index) ? static_cast<double>(call.outputs[index].bytes()) : 0;
    }
    return total;
}

std::vector<HostTensor> Op::evaluate(const ReferenceInputs& inputs, const Attributes& attributes) const {
    ReferenceInputs wide;
    std::vector<std::optional<TensorSpec>> specs;
    for (const auto& input : inputs) {
        const ElementType type = specs.size() < info.inputs.size()
                                     ? info.inputs[specs.size()].type.value_or(ElementType::f64)
                                     : ElementType::f64;
        wide.push_back(input ? std::optional(input->converted(ElementType::f64)) : std::nullopt);
        specs.push_back(input ? std::optional(TensorSpec{type, input->shape()}) : std::nullopt);
    }
    wide.resize(std::max(wide.size(), info.inputs.size()));
    return reference(bind(std::move(specs), with_settings(attributes, [&](std::size_t index) { return wide[index]; })),
                     wide);
}

std::vector<const Op*> all_ops() {
    std::vector<const Op*> ops;
    for (const detail::LoadedModule* module : detail::load_plugins({})) {
        for (const Op& op : module->contribution.ops) {
            ops.push_back(&op);
        }
    }
    std::stable_sort(ops.begin(), ops.end(), [](const Op* a, const Op* b) { return a->info.name < b->info.name; });
    return ops;
}

const Op& find_op(std::string_view name) {
    static const std::vector<const Op*> ops = all_ops();
    const auto found = std::find_if(ops.begin(), ops.end(), [&](const Op* op) { return op->info.name == name; });
    if (found != ops.end()) {
        return **found;
    }
    std::vector<std::string> names;
    std::transform(ops.begin(), ops.end(), std::back_inserter(names), [](const Op* op) { return op->info.name; });
    refuse(fmt::format("there is no op '{}'{}", name, suggestion(name, names)));
}

} // namespace lathe
