#include "op_tuning.hpp"

#include "op_problem.hpp"
#include "worker_slot.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/compute/json_members.hpp>
#include <lathe/experiment/op_experiment.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {

LATHE_JSON_MEMBERS(OpProblem, choice, device, call, experiment, knobs)

namespace {

nlohmann::json ask_new_worker(const nlohmann::json& header, const Control& control) {
    WorkerSlot slot({});
    Exchange exchange{control};
    return slot.ask(header, exchange);
}

std::vector<OpProblem> problems_of(const OpTuningRequest& request, const Control& control) {
    Exchange exchange{control, request.timeouts};
    nlohmann::json header{{"kind", "op_problems"}, {"ops", request.ops}};
    if (request.project) {
        header["job"] = make_job(request.project->bundle(), request.choices, exchange.files);
    } else {
        header["device"] = request.choices.device;
    }
    WorkerSlot slot({});
    return slot.ask(header, exchange);
}

OpOutcome outcome_of(const OpProblem& problem, const TuningResult& result) {
    OpOutcome outcome{.choice = problem.choice, .call = problem.call, .configurations = result.rows.size()};
    for (const TuningRow& row : result.rows) {
        if (!row.passed() && outcome.failed++ == 0) {
            outcome.message = result.describe(row.point) + ": " + row.message;
        }
    }
    // The others were compared with the default, so without it nothing is known to be right.
    if (!result.best || !result.default_row || !result.rows[*result.default_row].passed()) {
        return outcome;
    }
    const TuningRow& best = result.rows[*result.best];
    outcome.usual_ms = result.rows[*result.default_row].time.median;
    outcome.best_ms = best.time.median;
    outcome.choice.gain = std::round(100 * outcome.usual_ms / outcome.best_ms) / 100;
    const auto value_of = [&](std::string_view name) {
        const auto parameter = std::ranges::find(result.parameters, name, &tuning::Parameter::name);
        return parameter->values.at(best.point.at(static_cast<std::size_t>(parameter - result.parameters.begin())));
    };
    outcome.choice.implementation = value_of(implementation_parameter).string();
    // The usual knobs follow each call's shape, which suits the rest of the class better than this call's would.
    if (result.best != result.default_row) {
        for (const std::string& name : problem.knobs.at(outcome.choice.implementation)) {
            outcome.choice.knobs[name] = value_of(name).whole_number();
        }
    }
    return outcome;
}

/// Empty for an op.
std::filesystem::path source_folder(const Step& step) {
    return step.keys.source ? std::filesystem::path(bundle_path(step.keys.source->value)).parent_path() : "";
}

/// A copy has a folder of its own, and a mark before its first step.
std::optional<CopiedKernels> find_copy(const Project& project, std::optional<std::size_t> wanted) {
    const std::string& text = project.text;
    for (std::size_t mark = 0; (mark = text.find(copied_kernels_mark, mark)) != std::string::npos; ++mark) {
        const auto line = std::ranges::count(std::string_view(text).substr(0, mark), '\n') + 1;
        const std::vector<Step> steps = project.parse().steps;
        const auto first = std::ranges::find_if(steps, [&](const Step& step) { return step.line > line; });
        if (first == steps.end() || !first->keys.source) {
            continue;
        }
        const std::filesystem::path folder = source_folder(*first);
        if (wanted && (*wanted >= steps.size() || source_folder(steps[*wanted]) != folder)) {
            continue;
        }
        const std::size_t start = mark + copied_kernels_mark.size();
        CopiedKernels copy{text.substr(start, text.find_first_of(".\r\n", start) - start)};
        for (const auto& [path, source] : project.bundle(false).sources) {
            if (const std::filesystem::path file(path); file.parent_path() == folder) {
                copy.files[file.filename()] = source;
            }
        }
        return copy;
    }
    return std::nullopt;
}

} // namespace

std::vector<OpOutcome> tune_ops(const OpTuningRequest& request, const Control& control,
                                const std::function<void(const OpOutcome&)>& on_outcome) {
    std::vector<OpOutcome> outcomes;
    try {
        const std::vector<OpProblem> problems = problems_of(request, control);
        for (const OpProblem& problem : problems) {
            const std::string device = on_host(host_of(request.choices.device), without_host(problem.device));
            const auto report = [&](const TuningProgress& progress) {
                const double done = static_cast<double>(outcomes.size()) + std::max(progress.fraction, 0.0);
                if (control.on_progress) {
                    control.on_progress({Phase::timing,
                                         fmt::format("{} {}: {}", problem.choice.op, problem.call, progress.text),
                                         done / static_cast<double>(problems.size())});
                }
            };
            const TuningResult result =
                tune({.project = {std::filesystem::absolute(problem.choice.op + ".lathe.toml"), problem.experiment},
                      .choices = {.device = device},
                      .timeouts = request.timeouts,
                      .search = {.budget = request.budget},
                      .store = request.store,
                      .fresh = request.fresh},
                     {control.stop, report});
            if (result.stopped) {
                break;
            }
            const OpOutcome outcome = outcome_of(problem, result);
            if (!outcome.choice.implementation.empty()) {
                ask_new_worker({{"kind", "remember_choice"}, {"device", device}, {"choice", outcome.choice}}, {});
            }
            outcomes.push_back(outcome);
            if (on_outcome) {
                on_outcome(outcome);
            }
        }
    } catch (const Error&) {
        if (!control.stop.stop_requested()) {
            throw;
        }
    }
    return outcomes;
}

std::string describe_way(const OpChoice& choice) {
    std::string text = choice.implementation;
    for (const auto& [name, value] : choice.knobs) {
        text += fmt::format(" {}={}", name, value);
    }
    return text;
}

DeviceChoices ask_choices(const std::string& device, const Control& control) {
    return ask_new_worker({{"kind", "choices"}, {"device", device}}, control);
}

std::size_t forget_op_choices(const std::string& device, const std::string& op, const Control& control) {
    return ask_new_worker({{"kind", "forget_choices"}, {"device", device}, {"op", op}}, control);
}

AdoptionResult adopt_kernels(const std::string& device, const std::string& op, const KernelFiles& files,
                             const Control& control, const Timeouts& timeouts) {
    WorkerSlot slot({});
    Exchange exchange{control, timeouts};
    try {
        const nlohmann::json answer =
            slot.request({{"kind", "adopt"}, {"device", device}, {"op", op}, {"files", files}}, exchange).header;
        const auto cases = answer.at("value").get<std::vector<CaseResult>>();
        return {cases.back().device, cases.back().outcome != CaseOutcome::failed, cases};
    } catch (const WorkerLost& lost) {
        if (lost.blameless() || lost.status() == Status::stopped) {
            throw Error(ErrorCategory::framework, lost.what());
        }
        return {device, false, {{device, lost.last().subject, CaseOutcome::failed, lost.what()}}};
    }
}

bool drop_adopted_kernels(const std::string& device, const std::string& op, const Control& control) {
    return ask_new_worker({{"kind", "drop_adoption"}, {"device", device}, {"op", op}}, control);
}

bool is_copied_kernel(std::string_view experiment, std::string_view source) {
    return source.starts_with("kernels") && source.find('/') != std::string_view::npos &&
           experiment.find(copied_kernels_mark) != std::string_view::npos;
}

std::optional<CopiedKernels> copied_kernels(const Project& project) {
    return find_copy(project, std::nullopt);
}

std::optional<CopiedKernels> copied_kernels(const Project& project, std::size_t step) {
    return find_copy(project, step);
}

} // namespace lathe
