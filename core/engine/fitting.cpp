#include "fitting.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/guess.hpp>
#include <lathe/source/token.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace lathe {
namespace {

/// The names that the sources define or test with the preprocessor.
std::set<std::string> macro_names(const Bundle& bundle) {
    std::set<std::string> names;
    for (const auto& source : bundle.sources) {
        for (const Token& token : tokenize(source.second)) {
            const auto words = token.kind == TokenKind::directive ? directive_tokens(token) : std::vector<Token>{};
            const bool tests = !words.empty() && (words[0].text.starts_with("if") || words[0].is("elif"));
            for (std::size_t index = 1; index < words.size() && (tests || (index == 1 && words[0].is("define")));
                 ++index) {
                names.emplace(words[index].text);
            }
        }
    }
    return names;
}

} // namespace

bool needs_fitting(const Experiment& experiment, const Choices& choices) {
    // A step may have its arguments only in its overrides.
    return std::any_of(experiment.steps.begin(), experiment.steps.end(), [&](const Step& step) {
        return needs_guess(step.effective({}, choices.variant)) ||
               std::any_of(step.on.begin(), step.on.end(),
                           [&](const auto& on) { return needs_guess(step.effective(on.name, choices.variant)); });
    });
}

Run compile_for_fitting(Project& project, const Choices& choices, const CompileProject& compile) {
    const Experiment experiment = project.parse();
    Choices known{choices.device, choices.variant, {}};
    std::map<std::string, std::string> unknown;
    for (const auto& value : choices.values) {
        (experiment.has_value(value.first) ? known.values : unknown).insert(value);
    }
    const auto define = [&](const std::set<std::string>& names) {
        return std::erase_if(unknown, [&](const auto& value) {
                   if (names.contains(value.first)) {
                       const bool word = tokenize(value.second).size() == 1 &&
                                         tokenize(value.second)[0].kind == TokenKind::identifier;
                       project.text =
                           set_value(project.text, {"params", value.first},
                                     toml_array({word ? toml_string(value.second) : toml_formula(value.second)}));
                   }
                   return names.contains(value.first);
               }) > 0;
    };
    define(unknown.empty() ? std::set<std::string>{} : macro_names(project.bundle(false)));
    for (;;) {
        Run run = compile(project, known);
        std::set<std::string> missing;
        for (const Diagnostic& diagnostic : run.diagnostics) {
            missing.insert(diagnostic.missing_name);
        }
        if (!define(missing)) {
            return run;
        }
    }
}

std::vector<Diagnostic> fit_steps(Project& project, const Run& compiled) {
    const Experiment experiment = project.parse();
    const Bundle bundle = project.bundle(false);
    std::vector<Diagnostic> notes;
    for (std::size_t index = 0; index < compiled.steps.size(); ++index) {
        const StepResult& step = compiled.steps[index];
        const std::string framework = framework_of(step.device);
        const StepKeys keys = experiment.steps.at(index).effective(framework, compiled.choices.variant);
        if (!needs_guess(keys)) {
            continue;
        }
        const KernelInfo& kernel = step.kernel ? *step.kernel : step.all_kernels.at(0);
        if (!step.kernel) {
            std::vector<std::string> others;
            std::transform(step.all_kernels.begin() + 1, step.all_kernels.end(), std::back_inserter(others),
                           [](const auto& k) { return k.name; });
            notes.push_back({step.source, kernel.line, 0, Severity::note,
                             fmt::format("running {}; the source also has {}", kernel.name, fmt::join(others, ", "))});
        }
        const Source source = bundle.source(step.source, options_of(keys));
        project.text = fit_step(project.text, {index, framework, compiled.choices.variant, &source, &kernel, nullptr});
    }
    return notes;
}

} // namespace lathe
