// fit_step() of guess.hpp: merges a guess into what the user has written.
#include "../experiment_edit.hpp"
#include "../guess.hpp"
#include "../toml_document.hpp"
#include "../type_names.hpp"
#include "names_in_use.hpp"
#include "step_guess.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
namespace {

using guessing::names_in_use;

const std::string fitted_file = "the experiment";

/// The innermost override that has a say in the kernel or its arguments. Writing there disturbs no other variant.
KeyPath table_to_edit(const StepKeys& keys) {
    const auto rank = [](const KeyPath& path) {
        return std::pair(path.size() > 3 && path[2] == KeyPath::value_type("variant"), path.size());
    };
    KeyPath path = keys.source->path;
    for (const KeyPath& other : {keys.kernel ? keys.kernel->path : path, keys.args ? keys.args->path : path}) {
        path = rank(other) > rank(path) ? other : path;
    }
    path.pop_back();
    return path;
}

/// Whether an argument that was written for `before` still suits `now`.
bool still_suits(const Parameter& before, const Parameter& now) {
    if (before.kind != now.kind || before.name != now.name) {
        return false;
    }
    if (now.kind != ParameterKind::value) {
        return now.kind != ParameterKind::untyped || before.size == now.size;
    }
    if (!before.element || !now.element) {
        return before.element == now.element && before.size == now.size;
    }
    return before.lanes == now.lanes && (is_floating(*now.element) || !is_floating(*before.element));
}

class Fitter {
public:
    Fitter(const std::string& text, const StepFit& fit)
        : original_(text), text_(text), fit_(fit), experiment_(parse_experiment(text, fitted_file)) {
        if (fit.kernel == nullptr || fit.step >= experiment_.steps.size()) {
            throw Error(ErrorCategory::input, fmt::format("the experiment has no kernel in step {}", fit.step + 1));
        }
        keys_ = experiment_.steps[fit.step].effective(fit.framework, fit.variant);
    }

    std::string fitted() {
        if (!keys_.source) {
            return text_;
        }
        const std::vector<std::optional<std::size_t>> kept = kept_arguments();
        const bool lacks_geometry = !keys_.global && !keys_.groups && language_of(keys_.source->value) != Language::cpp;
        bool in_place = keys_.args && keys_.args->value.size() == kept.size();
        for (std::size_t index = 0; index < kept.size(); ++index) {
            in_place = in_place && kept[index] == index;
        }
        in_place = in_place || (keys_.args && !fit_.kernel->parameters_known);
        if (in_place && !lacks_geometry && (fit_.previous == nullptr || fit_.previous->parameters == parameters())) {
            return text_;
        }

        guess_ = guessing::guess_step(experiment_, fit_.source, *fit_.kernel);
        const KeyPath table = table_to_edit(keys_);
        if (!keys_.kernel) {
            set(table / "kernel", toml_string(fit_.kernel->name));
        }
        const std::string arguments = merged_arguments(kept);
        if (!in_place) {
            set(table / "args", arguments);
        }
        for (const Named<std::string>& key : lacks_geometry ? guess_.geometry : std::vector<Named<std::string>>()) {
            if (!(key.name == "local" && keys_.local) && !(key.name == "shared_bytes" && keys_.shared_bytes)) {
                set(table / key.name, key.value);
            }
        }
        settle_declarations();
        return text_;
    }

private:
    [[nodiscard]] const std::vector<Parameter>& parameters() const { return fit_.kernel->parameters; }
    void set(const KeyPath& path, const std::string& value) { text_ = set_value(text_, path, value); }

    /// For each parameter, the place of the present argument that stays with it.
    [[nodiscard]] std::vector<std::optional<std::size_t>> kept_arguments() const {
        const std::size_t present = keys_.args ? keys_.args->value.size() : 0;
        const bool by_name = fit_.previous != nullptr && fit_.previous->parameters.size() == present;
        std::vector<std::optional<std::size_t>> kept(parameters().size());
        for (std::size_t index = 0; index < kept.size(); ++index) {
            if (!by_name) {
                kept[index] = present == kept.size() ? std::optional(index) : std::nullopt;
                continue;
            }
            for (std::size_t old = 0; old < present; ++old) {
                if (still_suits(fit_.previous->parameters[old], parameters()[index]) &&
                    (!parameters()[index].name.empty() || old == index)) {
                    kept[index] = old;
                }
            }
        }
        return kept;
    }

    std::string merged_arguments(const std::vector<std::optional<std::size_t>>& kept) {
        const TomlDocument document = parse_toml(original_, fitted_file);
        std::vector<std::string> arguments;
        for (std::size_t index = 0; index < kept.size(); ++index) {
            const guessing::ArgumentGuess& guess = guess_.arguments[index];
            if (!kept[index]) {
                arguments.push_back(guess.value);
                if (guess.tensor && std::ranges::count(experiment_.tensor_names(), guess.tensor->name) == 0) {
                    set({"tensors", guess.tensor->name}, guess.tensor->table());
                }
                continue;
            }
            const ArgumentSpec& argument = keys_.args->value[*kept[index]];
            const TomlNode& node = *document.root.at(keys_.args->path / *kept[index]);
            arguments.push_back(node.literal ? original_.substr(node.begin, node.end - node.begin)
                                             : toml_argument(argument));
            if (guess.tensor && fit_.previous != nullptr && *kept[index] < fit_.previous->parameters.size()) {
                follow_type(argument.formula.value, fit_.previous->parameters[*kept[index]], parameters()[index],
                            *guess.tensor);
            }
        }
        return toml_array(arguments);
    }

    /// Retypes a tensor that had its parameter's old type. One whose type is a parameter follows by itself.
    void follow_type(const std::string& name, const Parameter& before, const Parameter& now,
                     const guessing::TensorGuess& guess) {
        const auto found = std::ranges::find(experiment_.tensors, name, &Named<TensorDeclaration>::name);
        if (found == experiment_.tensors.end() || !found->value.type || !named_type(found->value.type->value)) {
            return;
        }
        const TensorDeclaration& tensor = found->value;
        const ElementType declared = named_type(tensor.type->value)->element;
        const KeyPath path{"tensors", name};
        const bool retyped = before.element != now.element && before.element.value_or(declared) == declared;
        if (retyped) {
            set(path / "type", guess.type);
        }
        if (tensor.file) {
            return;
        }
        if (before.lanes != now.lanes || (!(before.element && now.element) && before.size != now.size)) {
            set(path / "shape", guess.shape);
        }
        // A fill that suits one floating type suits them all. Among integers, its range may no longer fit.
        const bool refill = tensor.fill
                                ? retyped && !(is_floating(declared) && now.element && is_floating(*now.element)) &&
                                      tensor.fill->value != "zeros" && tensor.fill->value != "ones"
                                : now.read_only && !before.read_only;
        if (refill && !guess.fill.empty()) {
            set(path / "fill", guess.fill);
        } else if (refill) {
            text_ = remove_value(text_, path / "fill");
        }
    }

    /// Declares the guessed sizes that are needed, and drops what the edits left unused.
    void settle_declarations() {
        std::vector<std::string> added;
        for (const Named<std::string>& size : guess_.sizes) {
            if (!experiment_.has_value(size.name)) {
                set({"sizes", size.name}, size.value);
                added.push_back(size.name);
            }
        }
        const Experiment edited = parse_experiment(text_, fitted_file);
        std::set<std::string> unused = names_in_use(experiment_);
        unused.insert(added.begin(), added.end());
        for (const std::string& name : names_in_use(edited)) {
            unused.erase(name);
        }
        for (const std::string& name : unused) {
            text_ = remove_value(remove_value(text_, {"sizes", name}), {"tensors", name});
        }
        const Experiment result = parse_experiment(text_, fitted_file);
        if (result.sizes.empty() && !edited.sizes.empty()) {
            text_ = remove_value(text_, {"sizes"});
        }
        if (result.tensors.empty() && !edited.tensors.empty()) {
            text_ = remove_value(text_, {"tensors"});
        }
    }

    const std::string& original_;
    std::string text_;
    const StepFit& fit_;
    Experiment experiment_;
    StepKeys keys_;
    guessing::StepGuess guess_;
};

} // namespace

std::string fit_step(const std::string& text, const StepFit& fit) {
    return Fitter(text, fit).fitted();
}

} // namespace lathe
