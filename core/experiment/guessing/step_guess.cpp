#include "step_guess.hpp"

#include "../experiment_edit.hpp"
#include "problem_guess.hpp"
#include "scalar_names.hpp"

#include <lathe/tuning/expression.hpp>

#include <fmt/core.h>

namespace lathe::guessing {
namespace {

/// Gives every parameter a name, and the most likely type where a binary tells only its size.
KernelInfo completed(KernelInfo kernel) {
    for (std::size_t index = 0; index < kernel.parameters.size(); ++index) {
        Parameter& parameter = kernel.parameters[index];
        if (parameter.kind == ParameterKind::untyped && (parameter.size == 8 || parameter.size == 0)) {
            parameter = {.name = parameter.name, .kind = ParameterKind::buffer, .element = ElementType::f32, .size = 4};
        } else if (parameter.kind == ParameterKind::untyped && parameter.size == 4 && !parameter.element) {
            parameter.element = ElementType::i32;
        }
        if (parameter.name.empty()) {
            parameter.name = fmt::format("arg{}", index);
        }
    }
    return kernel;
}

/// The parameters that the compiler sees, where their defaults need nothing else to be known.
std::map<std::string, std::string> default_defines(const Experiment& experiment) {
    std::map<std::string, std::string> defines;
    for (const Named<ParameterSpec>& parameter : experiment.params) {
        try {
            const std::vector<expr::Value> values =
                expr::Expression(parameter.value.values.value).evaluate().elements();
            if (!values.empty() && values[0].is_integer()) {
                defines[parameter.name] = fmt::format("{}", values[0].integer());
            }
        } catch (const Error&) {
            continue; // It is only a hint.
        }
    }
    return defines;
}

class Speller {
public:
    Speller(const Experiment& experiment, const Source* source, const KernelInfo& kernel)
        : experiment_(experiment), kernel_(completed(kernel)), text_(source, kernel_, default_defines(experiment)),
          problem_(guess_problem(text_, kernel_)),
          has_geometry_(source == nullptr || source->language != Language::cpp) {}

    StepGuess spell() {
        StepGuess step;
        for (const auto& size : problem_.sizes) {
            size_names_[size.first] = claim(size.first, false);
        }
        for (const auto& [name, value] : problem_.sizes) {
            // Without a body to read, a size may well multiply itself.
            step.sizes.push_back({size_names_[name], toml_formula(is_blind() ? "1024" : renamed(value))});
        }
        for (const Parameter& parameter : kernel_.parameters) {
            step.arguments.push_back(argument(parameter));
        }
        if (has_geometry_) {
            step.geometry.push_back({problem_.counts_groups ? "groups" : "global", list(problem_.launch)});
            std::vector<std::string> group;
            for (unsigned dimension = 0; dimension < problem_.group.rank; ++dimension) {
                group.push_back(fmt::format("{}", problem_.group[dimension]));
            }
            step.geometry.push_back({"local", list(group)});
            if (problem_.dynamic_shared_bytes > 0) {
                step.geometry.push_back({"shared_bytes", fmt::format("{}", problem_.dynamic_shared_bytes)});
            }
        }
        return step;
    }

private:
    [[nodiscard]] bool is_blind() const {
        const auto is_count = [](const Parameter& parameter) {
            return parameter.kind != ParameterKind::buffer && parameter.element && !is_floating(*parameter.element);
        };
        return text_.body().size() == 0 && std::ranges::count_if(kernel_.parameters, is_count) > 1;
    }

    std::string claim(const std::string& wanted, bool for_tensor) {
        std::string name = wanted == "in" ? "input" : wanted.substr(0, 100);
        std::ranges::replace_if(
            name,
            [](char c) {
                return !expr::is_name(std::string{'_', c});
            },
            '_');
        const std::vector<std::string> tensors = experiment_.tensor_names();
        const auto is_taken = [&] {
            return for_tensor ? experiment_.has_value(name) : std::ranges::count(tensors, name) > 0;
        };
        name.insert(0, name[0] >= '0' && name[0] <= '9' ? "_" : "");
        while (!expr::is_name(name) || name == "device" || is_taken() || !claimed_.insert(name).second) {
            name += "_";
        }
        return name;
    }

    [[nodiscard]] std::string renamed(std::string expression) const {
        for (std::size_t open = 0; (open = expression.find('{')) != std::string::npos;) {
            const std::size_t length = expression.find('}') - open;
            const std::string name = expression.substr(open + 1, length - 1);
            expression.replace(open, length + 1, integer(name));
        }
        return expression;
    }

    [[nodiscard]] std::string list(const std::vector<std::string>& expressions) const {
        std::vector<std::string> values;
        values.reserve(expressions.size());
        for (const std::string& expression : expressions) {
            values.push_back(toml_formula(renamed(expression)));
        }
        return toml_array(values);
    }

    /// An expression for the integer scalar of this name.
    [[nodiscard]] std::string integer(const std::string& name) const {
        if (const auto size = size_names_.find(name); size != size_names_.end()) {
            return size->second;
        }
        const auto known = problem_.integers.find(name);
        return fmt::format("{}", known != problem_.integers.end() ? known->second : 1);
    }

    [[nodiscard]] std::string numbers(const std::string& name, ElementType type, std::size_t count) const {
        std::vector<std::string> values;
        for (std::size_t lane = 0; lane < count; ++lane) {
            const std::string lane_name =
                count > 1 ? fmt::format("{}_{}", name, "xyzw?"[std::min<std::size_t>(lane, 4)]) : name;
            std::string value = is_floating(type) ? to_string(expr::Value(usual_float(name))) : integer(lane_name);
            if (size_of(type) <= 2 && expr::is_name(value)) {
                value = fmt::format("min({}, {})", value, size_of(type) == 1 ? 127 : 32767);
            }
            values.push_back(toml_formula(value));
        }
        return count == 1 ? values[0] : toml_array(values);
    }

    [[nodiscard]] std::string structure(const Parameter& parameter) const {
        std::vector<std::string> fields;
        for (const StructField& field : text_.fields_of(parameter)) {
            fields.push_back(
                fmt::format("{{ {} = {} }}", toml_key(field.type), numbers(field.name, field.element, field.count)));
        }
        if (fields.empty()) {
            const std::size_t word = parameter.size % 4 == 0 ? 4 : 1;
            fields.push_back(
                fmt::format("{{ u{} = \"[0] * {}\" }}", 8 * word, std::max<std::size_t>(parameter.size / word, 1)));
        }
        return fmt::format("{{ struct = {} }}", toml_array(fields));
    }

    [[nodiscard]] std::string fill(const Parameter& parameter, ElementType type, const BufferGuess& buffer) const {
        const BufferUse& use = buffer.use;
        if (use.written && !use.read && !use.accumulated && !parameter.read_only) {
            return {};
        }
        if (use.accumulated) {
            return "zeros";
        }
        if (is_floating(type)) {
            const bool needs_positive = std::ranges::any_of(text_.body().all(), [](const std::string& word) {
                return word == "log" || word == "logf" || contains_any(word, {"sqrt", "log2", "log10"});
            });
            // A histogram scales its input to an index, and that must stay below the count of bins.
            if (std::ranges::any_of(problem_.buffers, [](const auto& other) {
                    return other.second.use.accumulated && other.second.use.unclear;
                })) {
                return "uniform(0, 0.999)";
            }
            return needs_positive ? "uniform(0.1, 1)" : "uniform(-1, 1)";
        }
        if (buffer.holds_offsets) {
            return "arange";
        }
        if (buffer.index_limit) {
            return fmt::format("randint(0, {})", renamed(*buffer.index_limit));
        }
        if (contains_any(parameter.type_name, {"bool"})) {
            return "randint(0, 2)";
        }
        // Small enough to index any guessed buffer, should a use as an index have been missed.
        return type == ElementType::u8 ? "randint(0, 256)" : "randint(0, 64)";
    }

    TensorGuess tensor(const Parameter& parameter) {
        const BufferGuess& buffer = problem_.buffers.at(parameter.name);
        std::optional<ElementType> type =
            parameter.size == 0 ? parameter.element.value_or(ElementType::f32) : parameter.element;
        if (const std::vector<StructField> fields = type ? std::vector<StructField>() : text_.fields_of(parameter);
            !fields.empty() &&
            std::ranges::count(fields, fields[0].element, &StructField::element) == std::ssize(fields)) {
            type = fields[0].element;
        }
        // Random bits would be wild indices and NaNs, so a struct of mixed fields starts as zeros.
        const ElementType element = type.value_or(parameter.size % 4 == 0 ? ElementType::u32 : ElementType::u8);
        std::string values = fill(parameter, element, buffer);
        values = type || values.empty() ? values : "zeros";
        std::vector<std::string> shape = buffer.shape;
        if (is_blind()) {
            shape.push_back(shape[0]);
        }
        if (const std::size_t lanes = std::max<std::size_t>(parameter.size / size_of(element), parameter.lanes);
            lanes > 1) {
            shape.push_back(fmt::format("{}", lanes));
        }
        return {claim(parameter.name, true), toml_string(to_string(element)), list(shape),
                values.empty() ? "" : toml_string(values)};
    }

    ArgumentGuess argument(const Parameter& parameter) {
        if (parameter.kind == ParameterKind::buffer) {
            TensorGuess guess = tensor(parameter);
            return {toml_string(guess.name), guess};
        }
        if (parameter.kind == ParameterKind::local) {
            return {fmt::format("{{ local_bytes = \"{} * {}\" }}", parameter.size > 0 ? parameter.size : 4,
                                problem_.local_elements.at(parameter.name))};
        }
        if (parameter.kind == ParameterKind::unsupported) {
            return {"0"}; // The launch says why it cannot be given.
        }
        if (!parameter.element) {
            return {structure(parameter)};
        }
        const std::string value = numbers(parameter.name, *parameter.element, parameter.lanes);
        const bool is_count = text_.body().size() == 0 && !is_floating(*parameter.element) && parameter.lanes == 1 &&
                              size_of(*parameter.element) >= 4 && !size_names_.contains(parameter.name) &&
                              !fixed_integer(parameter.name) && !size_names_.empty();
        const std::string given = is_count ? toml_string(size_names_.begin()->second) : value;
        return {parameter.kind == ParameterKind::untyped
                    ? fmt::format("{{ {} = {} }}", to_string(*parameter.element), given)
                    : given};
    }

    const Experiment& experiment_;
    KernelInfo kernel_;
    KernelText text_;
    ProblemGuess problem_;
    bool has_geometry_;
    std::map<std::string, std::string> size_names_;
    std::set<std::string> claimed_;
};

} // namespace

std::string TensorGuess::table() const {
    return fmt::format("{{ type = {}, shape = {}{}{} }}", type, shape, fill.empty() ? "" : ", fill = ", fill);
}

StepGuess guess_step(const Experiment& experiment, const Source* source, const KernelInfo& kernel) {
    return Speller(experiment, source, kernel).spell();
}

} // namespace lathe::guessing
