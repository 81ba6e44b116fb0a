// tuning_key() of tuning_store.hpp.
#include "toml_document.hpp"
#include "tuning_store.hpp"

#include <lathe/base/directories.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

/// The same for every way of writing the same TOML.
std::string canonical(const TomlNode& node) {
    std::vector<std::string> parts(node.children.size());
    std::ranges::transform(node.children, parts.begin(), canonical);
    if (node.kind == TomlNode::Kind::table) {
        std::ranges::sort(parts);
    }
    return fmt::format("{}={}({})", to_string(expr::Value(node.key)), to_string(node.value), fmt::join(parts, ","));
}

} // namespace

std::string tuning_key(const Bundle& bundle, const Choices& choices, const std::string& machine) {
    const Experiment experiment = parse_experiment(bundle.text, bundle.name);
    TomlNode root = parse_toml(bundle.text, bundle.name).root;
    std::erase_if(root.children, [](const TomlNode& node) {
        constexpr std::array idle{"title", "description", "restrictions", "params", "sweep"};
        return std::ranges::find(idle, node.key) != idle.end();
    });
    std::string formulas = canonical(root);
    for (const auto& [name, value] : choices.values) {
        if (std::ranges::find(experiment.params, name, &Named<ParameterSpec>::name) == experiment.params.end()) {
            formulas += fmt::format("\nset {}={}", name, value);
        }
    }

    std::vector<std::string> parts{formulas, machine, std::string(version()),
                                   choices.variant.empty() ? std::string(default_variant) : choices.variant};
    std::erase(formulas, ' ');
    std::map<std::string, std::string> named;
    for (const Named<ParameterSpec>& parameter : experiment.params) {
        const std::array uses{"max(" + parameter.name + ")", "min(" + parameter.name + ")", parameter.name + ".values"};
        const bool reads_list =
            std::ranges::any_of(uses, [&](const std::string& use) { return formulas.find(use) != std::string::npos; });
        named["parameter " + parameter.name] =
            fmt::format("{} {}", parameter.value.define, reads_list ? parameter.value.values.value : "");
    }
    for (const auto& [path, text] : bundle.sources) {
        named["source " + path] = text;
    }
    for (const auto& [path, bytes] : bundle.data) {
        named["data " + path] = content_id(bytes.view());
    }
    for (const auto& [name, text] : named) {
        parts.insert(parts.end(), {name, text});
    }
    std::string key;
    for (const std::string& part : parts) {
        key += content_id(part);
    }
    return content_id(key);
}

} // namespace lathe
