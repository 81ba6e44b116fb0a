#include "names_in_use.hpp"

#include <lathe/tuning/expression.hpp>

#include <algorithm>
#include <utility>

namespace lathe::guessing {
namespace {

class Mentions {
public:
    std::set<std::string> names;

    /// Takes every word, since a template's arguments and an attribute's text are no expressions.
    void add(const std::string& text) {
        std::string word;
        for (const char c : text + ' ') {
            if (expr::is_name(std::string{'_', c})) {
                word += c;
            } else if (!word.empty()) {
                names.insert(std::exchange(word, {}));
            }
        }
    }
    void add(const ArgumentSpec& argument) { add(argument.formula, argument.fields); }
    void add(const ParameterSpec& parameter) { add(parameter.values); }

    template <typename T>
    void add(const Placed<T>& placed) {
        add(placed.value);
    }
    template <typename T>
    void add(const Named<T>& named) {
        add(named.value);
    }
    template <typename T>
    void add(const std::optional<T>& optional) {
        if (optional) {
            add(*optional);
        }
    }
    template <typename T>
    void add(const std::vector<T>& items) {
        for (const T& item : items) {
            add(item);
        }
    }
    template <typename First, typename Second, typename... Rest>
    void add(const First& first, const Second& second, const Rest&... rest) {
        add(first);
        add(second, rest...);
    }
};

} // namespace

std::set<std::string> names_in_use(const Experiment& experiment) {
    Mentions mentions;
    mentions.add(experiment.restrictions, experiment.params, experiment.sweep);
    for (const Named<Formula>& swept : experiment.sweep) {
        mentions.add(swept.name);
    }
    for (const Step* table : experiment.step_tables()) {
        const StepKeys& keys = table->keys;
        mentions.add(keys.args, keys.global, keys.groups, keys.local, keys.offset, keys.shared_bytes, keys.symbols,
                     keys.inputs, keys.outputs, keys.attributes, keys.knobs, keys.bytes, keys.flops);
        if (keys.implementation) {
            mentions.add(keys.implementation->value);
        }
        if (keys.kernel) {
            mentions.add(keys.kernel->value.substr(std::min(keys.kernel->value.size(), keys.kernel->value.find('<'))));
        }
    }
    for (const Check& check : experiment.checks) {
        mentions.add(check.tensor, check.equals, check.rtol, check.atol);
    }
    for (std::size_t known = 0; known != mentions.names.size();) {
        known = mentions.names.size();
        for (const auto& [name, tensor] : experiment.tensors) {
            if (mentions.names.contains(name)) {
                mentions.add(tensor.type, tensor.shape, tensor.fill);
            }
        }
        for (const auto& [name, formula] : experiment.sizes) {
            if (mentions.names.contains(name)) {
                mentions.add(formula);
            }
        }
    }
    return mentions.names;
}

} // namespace lathe::guessing
