#include "experiment.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
namespace {

const Step* find_override(const std::vector<Named<Step>>& overrides, std::string_view name) {
    const auto found = std::ranges::find(overrides, name, &Named<Step>::name);
    return found == overrides.end() ? nullptr : &found->value;
}

template <auto... Members>
void replace_keys(StepKeys& keys, const StepKeys& with) {
    ((with.*Members ? static_cast<void>(keys.*Members = with.*Members) : void()), ...);
}

void apply_override(StepKeys& keys, const Step* override) {
    if (override == nullptr) {
        return;
    }
    const StepKeys& with = override->keys;
    if (with.op) {
        keys = {.inputs = keys.inputs,
                .outputs = keys.outputs,
                .attributes = keys.attributes,
                .implementation = keys.implementation,
                .device = keys.device,
                .bytes = keys.bytes,
                .flops = keys.flops,
                .knobs = keys.knobs};
    }
    if (with.source) {
        keys.op = keys.implementation = std::nullopt;
        keys.inputs = keys.outputs = std::nullopt;
        keys.attributes = keys.knobs = std::nullopt;
    }
    if (with.global || with.groups) {
        keys.global = keys.groups = std::nullopt;
    }
    using K = StepKeys;
    replace_keys<&K::source, &K::kernel, &K::args, &K::global, &K::groups, &K::local, &K::offset, &K::shared_bytes,
                 &K::options, &K::symbols, &K::op, &K::inputs, &K::outputs, &K::attributes, &K::implementation,
                 &K::device, &K::bytes, &K::flops, &K::knobs>(keys, with);
}

} // namespace

StepKeys Step::effective(std::string_view framework, std::string_view variant) const {
    StepKeys result = keys;
    // The emulator runs what a GPU would, unless it has an override of its own.
    const auto for_framework = [&](const std::vector<Named<Step>>& overrides) {
        const Step* own = find_override(overrides, framework);
        return own == nullptr && framework == "emulator" ? find_override(overrides, "cuda") : own;
    };
    apply_override(result, for_framework(on));
    if (const Step* chosen = find_override(variants, variant)) {
        apply_override(result, chosen);
        apply_override(result, for_framework(chosen->on));
    }
    return result;
}

std::vector<const Step*> Step::with_overrides() const {
    std::vector<const Step*> all{this};
    for (const auto* overrides : {&on, &variants}) {
        for (const Named<Step>& override : *overrides) {
            const std::vector<const Step*> inner = override.value.with_overrides();
            all.insert(all.end(), inner.begin(), inner.end());
        }
    }
    return all;
}

std::vector<std::string> Experiment::variants() const {
    std::vector<std::string> names;
    for (const Step& step : steps) {
        for (const Named<Step>& variant : step.variants) {
            if (std::ranges::find(names, variant.name) == names.end()) {
                names.push_back(variant.name);
            }
        }
    }
    return names;
}

std::vector<const Step*> Experiment::step_tables() const {
    std::vector<const Step*> all;
    const auto add = [&](const Step& step) {
        const std::vector<const Step*> tables = step.with_overrides();
        all.insert(all.end(), tables.begin(), tables.end());
    };
    std::ranges::for_each(steps, add);
    for (const Check& check : checks) {
        if (check.reference) {
            add(*check.reference);
        }
    }
    return all;
}

std::vector<std::string> Experiment::value_names() const {
    std::vector<std::string> names;
    std::ranges::transform(sizes, std::back_inserter(names), &Named<Formula>::name);
    std::ranges::transform(params, std::back_inserter(names), &Named<ParameterSpec>::name);
    return names;
}

bool Experiment::has_value(std::string_view name) const {
    return std::ranges::count(sizes, name, &Named<Formula>::name) > 0 ||
           std::ranges::count(params, name, &Named<ParameterSpec>::name) > 0;
}

std::vector<std::string> Experiment::tensor_names() const {
    std::vector<std::string> names;
    for (const Named<TensorDeclaration>& tensor : tensors) {
        names.push_back(tensor.name);
    }
    for (const Step* table : step_tables()) {
        for (const std::string& name : table->keys.outputs ? table->keys.outputs->value : std::vector<std::string>()) {
            if (name != "-" && std::ranges::find(names, name) == names.end()) {
                names.push_back(name);
            }
        }
    }
    return names;
}

ExperimentError::ExperimentError(std::string file, int line, std::string cause)
    : Error(ErrorCategory::input,
            line > 0 ? fmt::format("{}:{}: {}", file, line, cause) : fmt::format("{}: {}", file, cause)),
      diagnostic_{.file = std::move(file), .line = line, .message = std::move(cause)} {}

} // namespace lathe
