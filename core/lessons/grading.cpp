#include "grading.hpp"

#include "counts.hpp"
#include "work.hpp"

#include <lathe/base/units.hpp>
#include <lathe/engine/inspecting.hpp>
#include <lathe/engine/worker_slot.hpp>
#include <lathe/experiment/bindings.hpp>
#include <lathe/experiment/run_json.hpp>
#include <lathe/source/include.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lathe::lessons {
namespace {

constexpr std::chrono::seconds compile_limit{60};

struct Stopped : std::exception {};

std::string amount(double value) {
    return value >= 1000 ? format_count(static_cast<std::uint64_t>(std::round(value))) : fmt::format("{:.3g}", value);
}

std::string at(const Sizes& sizes, const std::string& message) {
    return sizes.empty() ? message : fmt::format("with {}: {}", to_string(sizes), message);
}

/// A source may include the lesson's headers and the system's, but no other file of the grader's machine.
void require_own_work(const std::string& source) {
    IncludeReader reader;
    for (const Token& token : tokenize(source)) {
        const auto include = token.kind == TokenKind::directive ? reader.read(directive_tokens(token)) : std::nullopt;
        if (include && (include->name.starts_with('/') || include->name.find("..") != std::string::npos ||
                        language_of(include->name))) {
            throw ExperimentError({}, token.line,
                                  fmt::format("an answer is one file, and cannot include {}", include->name));
        }
    }
}

/// Each size is run and inspected once, however many goals name it.
class Grader {
public:
    Grader(const Lesson& lesson, Language language, const std::string& source, Timeouts timeouts, Control control)
        : lesson_(lesson), file_(lesson.source_name(language)), project_(project_for(lesson, language, source)),
          bundle_(project_.bundle()), timeouts_(timeouts),
          control_(std::move(control)), choices_{language == Language::cuda ? "emulator" : "opencl", {}, {}},
          worker_({}) {}

    Grade grade(std::map<std::string, std::string> settings) {
        choices_.values = std::move(settings);
        Grade result{.goals = std::vector<GoalResult>(lesson_.goals.size())};
        const auto judge = [&](Goal::Kind kind, const std::function<GoalResult(const Goal&)>& how) {
            bool all_met = true;
            for (std::size_t index = 0; index < lesson_.goals.size(); ++index) {
                if (lesson_.goals[index].kind == kind) {
                    result.goals[index] = hopeless() ? waiting("the kernel runs") : how(lesson_.goals[index]);
                    all_met = all_met && result.goals[index].outcome == Outcome::met;
                }
            }
            return all_met;
        };
        const bool right = judge(Goal::Kind::correct, [&](const Goal& goal) { return correct(goal); });
        const bool sound = judge(Goal::Kind::safe, [&](const Goal& goal) {
            const std::optional<GoalResult> fault = first_fault(goal, &Grader::access_fault);
            return fault ? *fault : right ? GoalResult{Outcome::met} : waiting("the result is right");
        });
        judge(Goal::Kind::count, [&](const Goal& goal) {
            return !right ? waiting("the result is right") : !sound ? waiting("there is no error") : count(goal);
        });
        result.status = result.score().passed() ? Status::correct : worst_;
        return result;
    }

private:
    using Fault = std::optional<GoalResult>;

    static GoalResult waiting(std::string_view until) {
        return {Outcome::waiting, fmt::format("judged once {}", until)};
    }

    /// Whether more runs would only say the same, or wait as long again.
    [[nodiscard]] bool hopeless() const { return worst_ != Status::wrong && worst_ != Status::crashed; }

    [[nodiscard]] Choices choices_at(const Sizes& sizes) const {
        Choices choices = choices_;
        for (const Named<std::string>& size : sizes) {
            choices.values[size.name] = size.value;
        }
        return choices;
    }

    void take_note(const Run& run) {
        if (run.status == Status::stopped) {
            throw Stopped();
        }
        if (run.unavailable) {
            throw Error(ErrorCategory::framework, run.message);
        }
        if (!run.passed() && run.status != Status::wrong) {
            worst_ = run.status;
        }
    }

    /// A trial is a tuner's run: one pass and its checks, with no timing. Only a whole run lists its tensors.
    const Run& run_at(const Sizes& sizes, bool whole = false) {
        const auto [entry, fresh] = runs_.try_emplace({to_string(sizes), whole});
        Run& run = entry->second;
        if (fresh) {
            Exchange exchange{control_, timeouts_};
            const Job job = make_job(bundle_, choices_at(sizes), exchange.files);
            try {
                const nlohmann::json request{{"kind", whole ? "run" : "trial"}, {"job", job}, {"order", TrialOrder{}}};
                const nlohmann::json answer = worker_.request(request, exchange).header.at("value");
                run = whole ? answer.get<Run>() : answer.get<TrialResult>().run;
            } catch (const WorkerLost& lost) {
                run = lost_run(lost, exchange);
            }
            take_note(run);
        }
        return run;
    }

    const Inspection& inspection_at(const Sizes& sizes) {
        const auto [entry, fresh] = inspections_.try_emplace(to_string(sizes));
        if (fresh) {
            entry->second = inspect({project_, choices_at(sizes), timeouts_}, control_);
            take_note(entry->second.run);
        }
        return entry->second;
    }

    [[nodiscard]] int line_of(const std::string& file, int line) const { return file == file_ ? line : 0; }

    [[nodiscard]] GoalResult failure(const Run& run, const Sizes& sizes) const {
        const auto error = std::ranges::find(run.diagnostics, Severity::error, &Diagnostic::severity);
        if (error == run.diagnostics.end()) {
            return {Outcome::missed, at(sizes, run.message)};
        }
        const char* lead = run.status == Status::compile_error ? "it does not compile" : "it cannot be launched";
        return {Outcome::missed, fmt::format("{}: {}", lead, error->message), line_of(error->file, error->line)};
    }

    Fault result_fault(const Sizes& sizes) {
        const Run& run = run_at(sizes);
        return run.status == Status::correct ? Fault() : failure(run, sizes);
    }

    Fault access_fault(const Sizes& sizes) {
        const Inspection& inspection = inspection_at(sizes);
        for (const LaunchInspection& launch : inspection.launches) {
            for (const Finding& finding : launch.findings) {
                if (severity_of(finding.kind) == Severity::error) {
                    return GoalResult{Outcome::missed, at(sizes, finding.message),
                                      line_of(finding.place.file, finding.place.line)};
                }
            }
        }
        return inspection.run.passed() ? Fault() : failure(inspection.run, sizes);
    }

    /// Counts mean something only for a whole launch that is right, and that the inspector saw at work.
    Fault counting_fault(const Sizes& sizes) {
        if (Fault fault = result_fault(sizes); fault || (fault = access_fault(sizes))) {
            return fault;
        }
        const Inspection& inspection = inspection_at(sizes);
        if (std::ranges::any_of(inspection.launches,
                                [](const auto& one) { return one.inspected_groups < one.groups; })) {
            return GoalResult{Outcome::missed, at(sizes, "the kernel makes too many accesses to count them all")};
        }
        Counts counts = access_counts(inspection.launches);
        if (counts["global.writes"] + counts["global.atomics"] == 0) {
            return GoalResult{Outcome::missed, "the inspector saw no write, so there is nothing to count"};
        }
        return std::nullopt;
    }

    Fault first_fault(const Goal& goal, Fault (Grader::*find)(const Sizes&)) {
        for (const Sizes& sizes : goal.sizes) {
            if (Fault fault = (this->*find)(sizes)) {
                return fault;
            }
        }
        return std::nullopt;
    }

    GoalResult correct(const Goal& goal) {
        return first_fault(goal, &Grader::result_fault).value_or(GoalResult{Outcome::met});
    }

    double evaluate(const std::string& text, const Sizes& sizes) {
        const expr::Expression expression(text);
        const Experiment experiment = project_.parse();
        const std::vector<std::string> counted = count_names(experiment.tensor_names());
        const Choices choices = choices_at(sizes);
        const Hardware device = run_at(sizes).device.value_or(Hardware());
        const Bindings bindings(experiment, bundle_, choices, device, {});
        std::vector<expr::Value> values;
        for (const std::string& name : expression.names()) {
            if (std::ranges::count(counted, name) == 0) {
                values.push_back(bindings.find(name).value());
                continue;
            }
            Counts counts = is_transfer_count(name) ? transfer_counts(experiment, run_at(sizes, true))
                                                    : access_counts(inspection_at(sizes).launches);
            values.emplace_back(static_cast<std::int64_t>(counts[name]));
        }
        return expression.evaluate(values).number();
    }

    /// The line of the inspector's warning about what a goal counts.
    int costly_line(const Goal& goal, const Sizes& sizes) {
        const auto counts = [&](const char* what) { return goal.count.find(what) != std::string::npos; };
        for (const LaunchInspection& launch : inspection_at(sizes).launches) {
            for (const Finding& finding : launch.findings) {
                if (finding.kind == FindingKind::uncoalesced
                        ? counts("global.sectors") || counts((finding.memory + ".sectors").c_str())
                        : counts("shared.ways") || counts("shared.passes")) {
                    return line_of(finding.place.file, finding.place.line);
                }
            }
        }
        return 0;
    }

    GoalResult count_at(const Goal& goal, const Sizes& sizes) {
        constexpr double rounding = 1e-9;
        const double value = evaluate(goal.count, sizes);
        const std::string found = amount(value) + (goal.unit.empty() ? "" : " " + goal.unit);
        const auto missed = [&](const char* side, double limit) {
            return GoalResult{Outcome::missed, fmt::format("{}; the goal is at {} {}", found, side, amount(limit)),
                              costly_line(goal, sizes), value};
        };
        if (const double most = goal.at_most.empty() ? value : evaluate(goal.at_most, sizes); value > most + rounding) {
            return missed("most", most);
        }
        if (const double least = goal.at_least.empty() ? value : evaluate(goal.at_least, sizes);
            value < least - rounding) {
            return missed("least", least);
        }
        return {Outcome::met, found, 0, value};
    }

    GoalResult count(const Goal& goal) {
        if (const Fault fault = first_fault(goal, &Grader::counting_fault)) {
            return *fault;
        }
        GoalResult result;
        for (const Sizes& sizes : goal.sizes) {
            try {
                result = count_at(goal, sizes);
            } catch (const expr::ExpressionError& error) {
                // Such as a ratio to accesses that the kernel never makes.
                result = {Outcome::missed, error.within("this cannot be counted").what()};
            }
            if (result.outcome == Outcome::missed) {
                result.message = goal.sizes.size() > 1 ? at(sizes, result.message) : result.message;
                break;
            }
        }
        return result;
    }

    const Lesson& lesson_;
    std::string file_;
    Project project_;
    Bundle bundle_;
    Timeouts timeouts_;
    Control control_;
    Choices choices_;
    WorkerSlot worker_;
    std::map<std::pair<std::string, bool>, Run> runs_;
    std::map<std::string, Inspection> inspections_;
    Status worst_ = Status::wrong;
};

} // namespace

std::string_view to_string(Outcome outcome) {
    return outcome == Outcome::met ? "met" : outcome == Outcome::missed ? "missed" : "waiting";
}

Score Grade::score() const {
    return {static_cast<std::size_t>(std::ranges::count(goals, Outcome::met, &GoalResult::outcome)), goals.size()};
}

const GoalResult* Grade::first_missed() const {
    const auto found = std::ranges::find(goals, Outcome::missed, &GoalResult::outcome);
    return found == goals.end() ? nullptr : &*found;
}

Grade refusal(const Lesson& lesson, std::string message, int line) {
    Grade result{Status::invalid,
                 std::vector(lesson.goals.size(), GoalResult{.message = "judged once the kernel runs"})};
    result.goals.front() = {Outcome::missed, std::move(message), line};
    return result;
}

Grade grade(const Lesson& lesson, Language language, const std::string& source,
            std::chrono::duration<double> launch_limit, const Control& control) {
    std::map<std::string, std::string> settings;
    try {
        require_own_work(source);
        settings = settings_in(lesson, source);
    } catch (const ExperimentError& error) {
        return refusal(lesson, error.diagnostic().message, error.diagnostic().line);
    }
    try {
        return Grader(lesson, language, source, {launch_limit, compile_limit}, control).grade(std::move(settings));
    } catch (const Stopped&) {
        return {Status::stopped, std::vector<GoalResult>(lesson.goals.size())};
    }
}

} // namespace lathe::lessons
