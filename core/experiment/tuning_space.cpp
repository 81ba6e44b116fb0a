#include "tuning_space.hpp"

#include "bindings.hpp"
#include "type_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lathe {
using expr::Value;
namespace {

class SpaceReader {
public:
    SpaceReader(const Experiment& experiment, const Bundle& bundle, const Choices& choices, const Hardware& device)
        : experiment_(experiment), given_(choices.values), sizes_only_(without_parameters(choices, experiment)),
          bindings_(experiment, bundle, sizes_only_, device, {}) {}

    tuning::SpaceDefinition read() {
        for (const Named<ParameterSpec>& parameter : experiment_.params) {
            space_.parameters.push_back({parameter.name, values_of(parameter)});
        }
        for (const Formula& restriction : experiment_.restrictions) {
            space_.restrictions.push_back(restriction.value);
            define_names(restriction.value, restriction.line);
        }
        return std::move(space_);
    }

private:
    std::vector<Value> values_of(const Named<ParameterSpec>& parameter) {
        const Value listed = *bindings_.find(parameter.name + ".values");
        space_.constants.emplace(parameter.name + ".values", listed);
        std::vector<Value> values = listed.list();
        if (const auto given = given_.find(parameter.name); given != given_.end()) {
            const auto evaluate = [&] {
                const bool text = values[0].is_string() && !given->second.starts_with('[');
                std::vector<Value> chosen = (text ? bindings_.evaluate_text(given->second)
                                                  : expr::Expression(given->second).evaluate(bindings_))
                                                .elements();
                if (chosen.empty() ||
                    !std::ranges::all_of(chosen, [](const Value& it) { return it.is_number() || it.is_string(); })) {
                    throw Error(ErrorCategory::input, "it must be a number, a string or a list of those");
                }
                return chosen;
            };
            values = bindings_.at(parameter.value.values.line, evaluate, "the value given for " + parameter.name);
        }
        return distinct(std::move(values));
    }

    [[nodiscard]] const tuning::Parameter* parameter(const std::string& name) const {
        const auto found = std::ranges::find(space_.parameters, name, &tuning::Parameter::name);
        return found == space_.parameters.end() ? nullptr : &*found;
    }

    /// What a name stands for, where that may change with the parameters.
    [[nodiscard]] std::optional<std::string> formula_for(const std::string& name) const {
        if (const auto size = std::ranges::find(experiment_.sizes, name, &Named<Formula>::name);
            size != experiment_.sizes.end()) {
            return given_.contains(name) ? given_.at(name) : size->value.value;
        }
        const std::string owner = name.substr(0, name.find('.'));
        const std::string property = name.substr(owner.size());
        const TensorDeclaration* tensor = bindings_.declaration(owner);
        if (tensor == nullptr) {
            return std::nullopt;
        }
        if (property == ".shape" && tensor->shape) {
            const std::string& shape = tensor->shape->value;
            return bindings_.evaluate(*tensor->shape).is_list() ? shape : "[" + shape + "]";
        }
        if (property == ".size" || property == ".nbytes") {
            return fmt::format(fmt::runtime(property == ".size" ? "prod({0}.shape)" : "{0}.size * {0}.itemsize"),
                               owner);
        }
        const tuning::Parameter* type = tensor->type ? parameter(tensor->type->value) : nullptr;
        if (property != ".itemsize" || type == nullptr) {
            return std::nullopt;
        }
        std::string choice;
        for (const Value& value : type->values) {
            const std::optional<BuiltinType> named = named_type(plain_text(value));
            choice +=
                fmt::format("{} if {} == {} else ", named ? size_of(named->element) : 0, type->name, to_string(value));
        }
        return choice + "0";
    }

    void define_names(const std::string& text, int line) {
        const expr::Expression expression = bindings_.at(line, [&] { return expr::Expression(text); });
        for (const std::string& name : expression.names()) {
            if (parameter(name) != nullptr || space_.formulas.contains(name) || space_.constants.contains(name)) {
                continue;
            }
            // This reports an unknown name, and sizes that depend on each other in a circle.
            const Value value = bindings_.evaluate({name, {}, line});
            if (const std::optional<std::string> formula = formula_for(name)) {
                space_.formulas[name] = *formula;
                define_names(*formula, line);
            } else {
                space_.constants[name] = value;
            }
        }
    }

    const Experiment& experiment_;
    const std::map<std::string, std::string>& given_;
    Choices sizes_only_;
    Bindings bindings_;
    tuning::SpaceDefinition space_;
};

} // namespace

Choices without_parameters(Choices choices, const Experiment& experiment) {
    for (const Named<ParameterSpec>& parameter : experiment.params) {
        choices.values.erase(parameter.name);
    }
    return choices;
}

std::vector<Value> distinct(std::vector<Value> values) {
    std::set<std::string> seen;
    std::erase_if(values, [&](const Value& value) { return !seen.insert(to_string(value)).second; });
    return values;
}

tuning::SpaceDefinition space_of(const Project& project, const Choices& choices, const Hardware& device) {
    const Experiment experiment = project.parse();
    try {
        return SpaceReader(experiment, Bundle{}, choices, device).read();
    } catch (const MissingTensorFile&) {
        // Few spaces depend on a tensor file, and the live count should not read one at every key.
        return SpaceReader(experiment, project.bundle(), choices, device).read();
    }
}

tuning::Space make_space(const Project& project, const Choices& choices, const Hardware& device,
                         const tuning::SpaceLimits& limits) {
    tuning::SpaceDefinition definition = space_of(project, choices, device);
    try {
        return tuning::Space(std::move(definition), limits);
    } catch (const Error& error) {
        const Experiment experiment = project.parse();
        const auto blamed = std::ranges::find_if(experiment.restrictions, [&](const Formula& restriction) {
            return std::string_view(error.what()).find('"' + restriction.value + '"') != std::string_view::npos;
        });
        throw ExperimentError(experiment.file, blamed == experiment.restrictions.end() ? 0 : blamed->line,
                              error.what());
    }
}

tuning::SpaceSize count_space(const Project& project, const Choices& choices, const Hardware& device,
                              const tuning::SpaceLimits& limits) {
    return make_space(project, choices, device, limits).size();
}

} // namespace lathe
