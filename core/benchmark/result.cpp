#include "result.hpp"

#include "plan.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/text.hpp>
#include <lathe/experiment/verdict.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace lathe {
namespace {

bool relaxes_maths(const std::string& option) {
    constexpr std::array words{"fast-math",      "fast_math",       "fast-relaxed-math", "unsafe-math",
                               "prec-div=false", "prec-sqrt=false", "ftz=true",          "-Ofast"};
    return !option.starts_with("-fno-") &&
           std::ranges::any_of(words, [&](const char* word) { return option.find(word) != std::string::npos; });
}

std::string precision_of(const Run& run) {
    std::vector<std::string> modes;
    for (const StepResult& step : run.steps) {
        if (!step.arithmetic.empty() && std::ranges::count(modes, step.arithmetic) == 0) {
            modes.push_back(step.arithmetic);
        }
    }
    if (modes.empty() || !run.device) {
        return {};
    }
    const auto is_relaxed = [&](const Step& step) {
        const StepKeys keys = step.effective(run.device->framework, run.choices.variant);
        return keys.options && std::ranges::any_of(keys.options->value, relaxes_maths);
    };
    if (std::ranges::any_of(parse_experiment(run.experiment_text, "").steps, is_relaxed)) {
        modes.emplace_back("fast math");
    }
    return fmt::format("{}", fmt::join(modes, ", "));
}

} // namespace

std::string_view to_string(StopReason reason) {
    constexpr std::array names{"none", "quiet", "settled", "time", "samples"};
    return names.at(static_cast<std::size_t>(reason));
}

std::string_view label(StopReason reason) {
    constexpr std::array labels{"", "the noise met the target", "the noise settled", "the time was up",
                                "it had the most samples"};
    return labels.at(static_cast<std::size_t>(reason));
}

std::string_view to_string(Regime regime) {
    constexpr std::array names{"cold", "batch", "warm"};
    return names.at(static_cast<std::size_t>(regime));
}

Timing Measurement::timing() const {
    return summarize(samples_ms);
}

double Measurement::noise() const {
    if (samples_ms.size() < 2) {
        return 0;
    }
    std::vector<double> sorted = samples_ms;
    std::sort(sorted.begin(), sorted.end());
    const std::size_t quarter = sorted.size() / 4;
    const double median = sorted[sorted.size() / 2];
    constexpr double deviations_between_quartiles = 1.349;
    return median > 0 ? (sorted[sorted.size() - 1 - quarter] - sorted[quarter]) / deviations_between_quartiles / median
                      : 0;
}

std::vector<double> Measurement::round_medians() const {
    std::vector<double> medians;
    medians.reserve(rounds.size());
    std::span<const double> rest = samples_ms;
    for (const std::size_t count : rounds) {
        medians.push_back(summarize(rest.first(count)).median);
        rest = rest.subspan(count);
    }
    return medians;
}

const Measurement& BenchmarkCase::measurement(Regime regime) const {
    return regime == Regime::cold ? cold : regime == Regime::batch ? batch : warm;
}

std::string_view BenchmarkCase::outcome() const {
    return state == CaseState::done ? to_string(status) : state == CaseState::skipped ? "skipped" : "pending";
}

std::string BenchmarkCase::sweep_text() const {
    std::string text;
    for (const auto& [name, value] : swept) {
        const bool quoted = value.size() >= 2 && value.front() == '\'' && value.back() == '\'';
        text +=
            fmt::format("{}{}={}", text.empty() ? "" : " ", name, quoted ? value.substr(1, value.size() - 2) : value);
    }
    return text;
}

std::optional<double> BenchmarkCase::number(std::string_view name) const {
    for (const NamedValues* list : {&swept, &values}) {
        for (const auto& [own, text] : *list) {
            if (const auto value = parse_number<double>(text); own == name && value && std::isfinite(*value)) {
                return value;
            }
        }
    }
    return std::nullopt;
}

std::size_t BenchmarkResult::pending() const {
    return std::ranges::count(cases, CaseState::pending, &BenchmarkCase::state);
}

std::string BenchmarkResult::name_of(const BenchmarkCase& measured) const {
    return fmt::format("{}{}{}{}", experiments.at(measured.experiment).name,
                       measured.variant == default_variant ? "" : "/" + measured.variant,
                       measured.swept.empty() ? "" : " ", measured.sweep_text());
}

void describe_run(BenchmarkCase& measured, const Run& run) {
    measured.state = CaseState::done;
    measured.status = run.status;
    measured.message = run.message;
    measured.started_at = run.started_at;
    measured.values = run.values;
    measured.precision = precision_of(run);
    measured.flops = declared_work(run, &StepResult::flops);
    measured.bytes = declared_work(run, &StepResult::bytes);
    measured.emulated = is_emulated(run);
    std::size_t largest = 0;
    for (const TensorResult& tensor : run.tensors) {
        const TensorSpec& spec = tensor.value.spec;
        measured.tensors.emplace_back(tensor.name, to_string(spec));
        measured.footprint += static_cast<double>(spec.bytes());
        if (spec.size() > largest) {
            largest = spec.size();
            measured.type = to_string(spec.type);
        }
    }
    std::ranges::transform(run.steps, std::back_inserter(measured.steps), [](const StepResult& step) {
        return BenchmarkStep{step.name, step.device, step.implementation, step.knobs};
    });
    std::ranges::transform(run.checks, std::back_inserter(measured.checks), [](const CheckResult& check) {
        const Agreement& found = check.agreement;
        return BenchmarkCheck{check.tensor,   check.against, found.tolerance,
                              found.elements, found.wrong,   found.max_error};
    });
}

BenchmarkResult result_of(const Run& run) {
    BenchmarkExperiment experiment{.name = experiment_name(run.experiment),
                                   .title = run.title,
                                   .path = run.experiment,
                                   .text = run.experiment_text,
                                   .sources = run.sources};
    if (!run.steps.empty()) { // Otherwise it may be the text that was at fault.
        const Experiment parsed = parse_experiment(run.experiment_text, "");
        experiment.description = parsed.description;
        experiment.seed = parsed.seed;
    }
    BenchmarkCase measured{.variant = run.choices.variant.empty() ? std::string(default_variant) : run.choices.variant,
                           .fixed = run.choices.values};
    describe_run(measured, run);
    // Stretches of its samples stand for rounds, so that a drift within the run widens its interval.
    const std::size_t count = run.samples_ms.size();
    const std::size_t rounds = std::min(count, BenchmarkRule().rounds);
    measured.warm.samples_ms = run.samples_ms;
    measured.warm.rounds.resize(rounds);
    for (std::size_t index = 0; index < count; ++index) {
        ++measured.warm.rounds[index * rounds / count];
    }
    return {.title = fmt::format("{}, run {}", run.title, run.number),
            .version = std::string(version()),
            .started_at = run.started_at,
            .experiments = {std::move(experiment)},
            .devices = {{.hardware = run.device.value_or(Hardware{})}},
            .cases = {std::move(measured)}};
}

} // namespace lathe
