#include "fitter.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/guess.hpp>

namespace lathe::ui {

std::string Fitter::fit(const Project& project, const Run& result, bool guessed) {
    const Experiment experiment = project.parse();
    const Bundle bundle{.sources = project.unsaved};
    std::string text = project.text;
    for (std::size_t index = 0; index < std::min(result.steps.size(), experiment.steps.size()); ++index) {
        const StepResult& step = result.steps[index];
        const std::string framework = framework_of(step.device);
        const StepKeys keys = experiment.steps[index].effective(framework, result.choices.variant);
        if (!keys.source || !project.unsaved.contains(step.source)) {
            continue;
        }
        // Of several kernels, or when the named one has gone from a guessed experiment, the first is the guess.
        const bool picks = !step.kernel && !step.all_kernels.empty() && (guessed || !keys.kernel);
        if (!step.kernel && !picks) {
            continue;
        }
        const KernelInfo& kernel = picks ? step.all_kernels.front() : *step.kernel;
        const auto key = std::tuple(index, result.choices.variant, step.source);
        const auto known = signatures_.find(key);
        const KernelInfo* previous = known == signatures_.end() || needs_guess(keys) ? nullptr : &known->second;
        const bool afresh = guessed && (picks || (previous != nullptr && previous->name != kernel.name));
        if (afresh) {
            text = bare_experiment(keys.source->value);
            previous = nullptr;
        }
        if (picks || (afresh && keys.kernel)) {
            text = set_value(text, {"step", index, "kernel"}, toml_string(picks ? kernel.name : keys.kernel->value));
        }
        if (afresh || needs_guess(keys) || (previous != nullptr && previous->parameters != kernel.parameters)) {
            const Source source = bundle.source(keys.source->value, options_of(keys));
            text = fit_step(text, {index, framework, result.choices.variant, &source, &kernel, previous});
        }
        signatures_[key] = kernel;
    }
    return text;
}

} // namespace lathe::ui
