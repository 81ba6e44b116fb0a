#include "op_step.hpp"

#include "tensor_expression.hpp"

#include <lathe/base/suggestion.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

using expr::Node;

/// In a list of strings, a word that names nothing stands for itself.
class Words final : public expr::Scope {
public:
    explicit Words(const Bindings& bindings) : bindings_(bindings) {}

    [[nodiscard]] std::optional<expr::Value> find(const std::string& name) const override {
        return bindings_.is_size_or_parameter(name) ? bindings_.find(name) : expr::Value(name);
    }
    [[nodiscard]] std::string hint(const std::string& name) const override { return bindings_.hint(name); }

private:
    const Bindings& bindings_;
};

/// Writes a tensor's value before a step as an expression, by following the op steps backwards.
class Derivation {
public:
    Derivation(const Bindings& bindings, int line) : bindings_(bindings), line_(line) {
        const std::string framework = bindings.find("device.framework").value().string();
        for (const Step& step : bindings.experiment().steps) {
            // A kernel that overrides an op is still checked against that op.
            const StepKeys keys = step.effective(framework, bindings.choices().variant);
            steps_.push_back(keys.op ? keys : step.keys);
        }
    }

    [[nodiscard]] std::string of(const std::string& tensor) const { return before(steps_.size(), tensor, 0); }

private:
    [[nodiscard]] std::string before(std::size_t step, const std::string& tensor, std::size_t depth) const {
        while (step-- > 0) {
            const StepKeys& keys = steps_[step];
            if (!keys.op || !keys.inputs || !keys.outputs) {
                continue;
            }
            const std::vector<std::string>& outputs = keys.outputs->value;
            if (const auto found = std::ranges::find(outputs, tensor); found != outputs.end()) {
                return call(step, found - outputs.begin(), depth + 1);
            }
        }
        return tensor;
    }

    [[nodiscard]] std::string call(std::size_t step, std::size_t output, std::size_t depth) const {
        const StepKeys& keys = steps_[step];
        const OpInfo& op = bindings_.at(keys.op->line, [&] { return &find_op(keys.op->value); })->info;
        std::vector<std::string> arguments;
        for (const std::string& input : keys.inputs->value) {
            if (depth > expr::max_depth) {
                refuse_length();
            }
            arguments.push_back(input == "-" ? "None" : before(step, input, depth));
        }
        for (const auto& [name, value] : step_attributes(bindings_, keys, op)) {
            arguments.push_back(fmt::format("{}={}", name, to_string(value)));
        }
        std::string text = fmt::format("{}({}){}", op.name, fmt::join(arguments, ", "),
                                       op.outputs.size() > 1 ? fmt::format("[{}]", output) : "");
        if (text.size() > expr::max_expression_bytes) {
            refuse_length();
        }
        return text;
    }

    [[noreturn]] void refuse_length() const {
        bindings_.fail(line_, "too many steps lead to this tensor for reference(); check it against a file");
    }

    const Bindings& bindings_;
    int line_;
    std::vector<StepKeys> steps_;
};

} // namespace

Attributes step_attributes(const Bindings& bindings, const StepKeys& keys, const OpInfo& op) {
    Attributes result;
    const auto set = [&](const AttributeInfo& info, const std::string& text, int line) {
        const auto evaluate = [&] {
            if (std::holds_alternative<std::vector<std::string>>(info.default_value)) {
                return expr::Expression(text).evaluate(Words(bindings));
            }
            return std::holds_alternative<std::string>(info.default_value) ? bindings.evaluate_text(text)
                                                                           : expr::Expression(text).evaluate(bindings);
        };
        const expr::Value value = bindings.at(line, evaluate, fmt::format("the attribute '{}'", info.name));
        result[info.name] = bindings.at(line, [&] { return to_attribute(op, info.name, value); });
    };
    for (const Named<Formula>& given : keys.attributes ? keys.attributes->value : std::vector<Named<Formula>>()) {
        const auto info = std::ranges::find(op.attributes, given.name, &AttributeInfo::name);
        if (info == op.attributes.end()) {
            bindings.fail(given.value.line, fmt::format("{} has no attribute '{}'{}", op.name, given.name,
                                                        suggestion_from_names(given.name, op.attributes)));
        }
        set(*info, given.value.value, given.value.line);
    }
    for (const AttributeInfo& info : op.attributes) {
        // A size or parameter of the same name takes the value instead.
        const auto chosen = bindings.choices().values.find(info.name);
        if (chosen != bindings.choices().values.end() && !bindings.is_size_or_parameter(info.name)) {
            set(info, chosen->second, keys.op ? keys.op->line : 0);
        }
    }
    return result;
}

std::string expanded_check(const Bindings& bindings, const Check& check) {
    const Formula& equals = check.equals.value();
    const expr::Expression expression = bindings.at(equals.line, [&] { return expr::Expression(equals.value); });
    const Node& root = expression.root();
    if (root.kind != Node::Kind::call || root.name != "reference") {
        return equals.value;
    }
    if (root.children.size() != 1 || root.children[0].kind != Node::Kind::name) {
        bindings.fail(equals.line, "reference() takes the name of one tensor");
    }
    const std::string& tensor = root.children[0].name;
    std::string text = Derivation(bindings, equals.line).of(tensor);
    if (text == tensor) {
        bindings.fail(equals.line,
                      fmt::format("reference({0}) needs an op step that has {0} among its outputs", tensor));
    }
    return text;
}

} // namespace lathe
