#include "instance.hpp"

#include "fill.hpp"
#include "kernel_step.hpp"
#include "op_step.hpp"
#include "tensor_expression.hpp"

#include <lathe/base/suggestion.hpp>

#include <fmt/core.h>

#include <cmath>

namespace lathe {
using expr::Value;

class Instance::State {
public:
    explicit State(Bindings scope) : bindings(std::move(scope)) {}

    Bindings bindings;

    void require_variant() const {
        const std::string& variant = bindings.choices().variant;
        std::vector<std::string> known = bindings.experiment().variants();
        known.emplace(known.begin(), default_variant);
        if (!variant.empty() && std::ranges::find(known, variant) == known.end()) {
            bindings.fail(0, fmt::format("there is no variant '{}'{}", variant, suggestion(variant, known)));
        }
    }

    void require_settable(const std::string& name) const {
        if (bindings.is_size_or_parameter(name)) {
            return;
        }
        const Experiment& experiment = bindings.experiment();
        std::vector<std::string> known = experiment.value_names();
        for (const Step* table : experiment.step_tables()) {
            if (const std::optional<Placed<std::string>>& op = table->keys.op) {
                const OpInfo& info = *bindings.at(op->line, [&] { return &find_op(op->value).info; });
                std::ranges::transform(info.attributes, std::back_inserter(known), &AttributeInfo::name);
            }
        }
        if (std::ranges::find(known, name) == known.end()) {
            bindings.fail(0, fmt::format("there is no size, parameter or attribute '{}' to set{}", name,
                                         suggestion(name, known)));
        }
    }

    void require_restriction(const Formula& restriction) const {
        try {
            if (bindings.evaluate(restriction).truth()) {
                return;
            }
        } catch (const MissingTensorFile&) {
            return; // tensors() reports it, and compiling needs no tensors.
        }
        std::string values;
        const expr::Expression expression(restriction.value);
        for (const std::string& name : expression.names()) {
            if (const std::optional<Value> value = bindings.find(name)) {
                values += fmt::format("{} {} = {}", values.empty() ? " with" : ",", name, to_string(*value));
            }
        }
        bindings.fail(restriction.line,
                      fmt::format("the restriction \"{}\" does not hold{}", restriction.value, values));
    }

    std::string file_key(const FileUse& file, const TensorSpec& spec) {
        std::string& id = file_ids_[file.path];
        if (id.empty()) {
            id = content_id(bindings.file_contents(file).view());
        }
        return content_id(fmt::format("file {} {} {}", id, file.manner, to_string(spec)));
    }

    TensorRecipe recipe(const std::string& name) {
        const TensorDeclaration& tensor = *bindings.declaration(name);
        TensorRecipe result{.name = name, .spec = bindings.spec(name)};
        if (tensor.file) {
            const FileUse file = bindings.file_use(tensor);
            result.key = file_key(file, result.spec);
            result.make = [this, file] { return bindings.file_tensor(file); };
        } else if (tensor.fill) {
            const std::uint64_t seed = tensor_seed(bindings.experiment().seed, name);
            const Fill fill = bindings.at(
                tensor.fill->line, [&] { return Fill::parse(tensor.fill->value, bindings, result.spec, seed); },
                "the fill of " + name);
            result.key = fill.key();
            result.make = [fill] { return fill.make(); };
        }
        return result;
    }

    /// The key of a tensor that a check reads.
    std::string initial_key(const std::string& name, int line) {
        std::string key = bindings.declaration(name) != nullptr ? recipe(name).key : "";
        if (key.empty()) {
            bindings.fail(line, fmt::format("'equals' works on the tensors as they are before the first step, and '{}' "
                                            "has no values then: it has neither a 'fill' nor a 'file'",
                                            name));
        }
        return key;
    }

private:
    std::map<std::string, std::string> file_ids_;
};

namespace {

Shape without_ones(Shape shape) {
    std::erase(shape, 1);
    return shape;
}

/// Whether the two hold the same elements in the same order, as [n, 1] and [n] do, or a matrix and its flat buffer.
bool same_elements(const Shape& a, const Shape& b) {
    const Shape first = without_ones(a);
    const Shape second = without_ones(b);
    return first == second || (element_count(a) == element_count(b) && std::min(first.size(), second.size()) == 1);
}

} // namespace

Instance::Instance(const Experiment& experiment, const Bundle& bundle, const Choices& choices, const Hardware& device,
                   Decoder decoder)
    : state_(std::make_unique<State>(Bindings(experiment, bundle, choices, device, std::move(decoder)))) {
    state_->require_variant();
    for (const auto& entry : choices.values) {
        state_->require_settable(entry.first);
    }
    for (const Formula& restriction : experiment.restrictions) {
        state_->require_restriction(restriction);
    }
}

Instance::~Instance() = default;

std::vector<std::pair<std::string, std::string>> Instance::values() const {
    const Bindings& bindings = state_->bindings;
    std::vector<std::pair<int, std::string>> names;
    for (const Named<Formula>& size : bindings.experiment().sizes) {
        names.emplace_back(size.value.line, size.name);
    }
    for (const Named<ParameterSpec>& parameter : bindings.experiment().params) {
        names.emplace_back(parameter.value.values.line, parameter.name);
    }
    std::ranges::stable_sort(names, {}, &std::pair<int, std::string>::first);
    std::vector<std::pair<std::string, std::string>> result;
    for (const auto& entry : names) {
        try {
            result.emplace_back(entry.second, plain_text(*bindings.find(entry.second)));
        } catch (const MissingTensorFile&) {
            continue; // tensors() reports it, and compiling needs no tensors.
        }
    }
    return result;
}

std::vector<TensorRecipe> Instance::tensors() const {
    std::vector<TensorRecipe> recipes;
    for (const Named<TensorDeclaration>& tensor : state_->bindings.experiment().tensors) {
        recipes.push_back(state_->recipe(tensor.name));
    }
    return recipes;
}

KernelChoice Instance::kernel_choice(const StepKeys& keys) const {
    return choose_kernel(state_->bindings, keys);
}

KernelLaunch Instance::kernel_launch(const StepKeys& keys, const std::vector<std::string>& tensor_names) const {
    return prepare_launch(state_->bindings, keys, tensor_names);
}

Attributes Instance::attributes(const StepKeys& keys, const OpInfo& op) const {
    return step_attributes(state_->bindings, keys, op);
}

std::string Instance::implementation(const StepKeys& keys) const {
    if (!keys.implementation) {
        return {};
    }
    const Bindings& bindings = state_->bindings;
    return bindings.at(keys.implementation->line,
                       [&] { return plain_text(bindings.evaluate_text(keys.implementation->value)); });
}

Knobs Instance::knobs(const StepKeys& keys) const {
    Knobs values;
    for (const Named<Formula>& given : keys.knobs ? keys.knobs->value : std::vector<Named<Formula>>()) {
        values[given.name] = static_cast<std::int64_t>(state_->bindings.count(given.value, given.name));
    }
    return values;
}

std::string Instance::expanded(const Check& check) const {
    return expanded_check(state_->bindings, check);
}

double Instance::amount(const Formula& formula) const {
    const Bindings& bindings = state_->bindings;
    const double result = bindings.at(formula.line, [&] { return bindings.evaluate(formula).number(); });
    if (!std::isfinite(result) || result < 0) {
        bindings.fail(formula.line,
                      fmt::format("{} must be finite and not negative, but is {}", formula.value, result));
    }
    return result;
}

HostTensor Instance::reference(const Check& check, const TensorSpec& checked, const InitialValues& initial) const {
    const Bindings& bindings = state_->bindings;
    static_cast<void>(reference_key(check, checked)); // Refuses what cannot be evaluated, before the work starts.
    const auto refuse = [&](std::string_view what, const Shape& shape, int line) {
        bindings.fail(line, fmt::format("{} has the shape {}, but {} has the shape {}", what, to_string(shape),
                                        check.tensor.value, to_string(checked.shape)));
    };
    if (check.file) {
        const HostTensor stored = bindings.file_tensor(bindings.file_use(check, checked));
        if (!same_elements(stored.shape(), checked.shape)) {
            refuse(check.file->value, stored.shape(), check.file->line);
        }
        return stored.reshaped(checked.shape);
    }
    return bindings.at(check.equals->line, [&] {
        const expr::Expression expression(expanded(check));
        const LazyArray result = evaluate_over_tensors(expression, bindings, initial);
        if (same_elements(result.shape(), checked.shape)) {
            return result.reshaped(checked.shape).computed();
        }
        if (broadcast(result.shape(), checked.shape) != checked.shape) {
            refuse(fmt::format("\"{}\"", check.equals->value), result.shape(), check.equals->line);
        }
        return result.stretched(checked.shape).computed();
    });
}

std::string Instance::reference_key(const Check& check, const TensorSpec& checked) const {
    const Bindings& bindings = state_->bindings;
    if (check.file) {
        return content_id("reference " + state_->file_key(bindings.file_use(check, checked), checked));
    }
    if (!check.equals) {
        bindings.fail(check.line, "this check's reference comes from running its kernel");
    }
    const std::string text = expanded(check);
    std::string key = fmt::format("equals {}\n{}", to_string(checked), text);
    const expr::Expression expression = bindings.at(check.line, [&] { return expr::Expression(text); });
    for (const std::string& name : expression.names()) {
        if (const std::string tensor = tensor_read_by(bindings, name); !tensor.empty()) {
            key += "\n" + state_->initial_key(tensor, check.equals->line);
        } else {
            // min(p) and max(p) read a parameter's whole list.
            key += fmt::format("\n{} {}", to_string(bindings.find(name).value_or(Value())),
                               to_string(bindings.find(name + ".values").value_or(Value())));
        }
    }
    return content_id(key);
}

double Instance::tolerance_factor(const Check& check, ElementType checked) const {
    if (!check.equals) {
        return 1;
    }
    const Bindings& bindings = state_->bindings;
    return bindings.at(check.line,
                       [&] { return tolerance_factor_of(expr::Expression(expanded(check)), bindings, checked); });
}

} // namespace lathe
