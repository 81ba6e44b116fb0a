#include "tuner.hpp"

#include "fitting.hpp"
#include "trial_pool.hpp"
#include "tuning_ledger.hpp"
#include "worker_link.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/bindings.hpp>
#include <lathe/experiment/tuning_final.hpp>
#include <lathe/experiment/tuning_space.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lathe {
namespace {

using Clock = std::chrono::steady_clock;
using Stage = TuningProgress::Stage;

double seconds_since(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

TuningRow row_of(const tuning::Point& point, const TrialResult& result) {
    const Run& run = result.run;
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    return {.point = point,
            .status = run.status,
            .message = run.message,
            .time = run.passed() ? run.time : Timing{},
            .samples_ms = run.passed() ? run.samples_ms : std::vector<double>(),
            .compile_ms = run.compile_ms,
            .finished_at = std::chrono::duration_cast<std::chrono::milliseconds>(now).count(),
            .cut_short = result.cut_short};
}

class Tuning {
public:
    Tuning(const TuningRequest& request, const TuningControl& control)
        : request_(request), control_(control), experiment_(request.project.parse()),
          choices_(without_parameters(request.choices, experiment_)), bundle_(request.project.bundle()),
          pool_(request, bundle_, choices_, control.stop, control.on_news),
          space_(make_space(request.project, request.choices, pool_.survey().hardware, {.stop = control.stop})),
          ledger_({.title = experiment_.title.empty() ? experiment_.file : experiment_.title,
                   .device = pool_.survey().hardware.id(),
                   .device_name = pool_.survey().hardware.name,
                   .parameters = space_.parameters(),
                   .size = space_.size()},
                  space_, request, tuning_key(bundle_, choices_, pool_.identity())) {}

    TuningResult stored() {
        ledger_.restore_final(choose_finalists(result()));
        if (const std::optional<tuning::Point> usual = space_.default_point()) {
            note_checking(*usual);
        }
        return result();
    }

    TuningResult run() {
        const std::optional<tuning::Point> usual = space_.default_point();
        if (!usual) {
            throw ExperimentError(experiment_.file,
                                  experiment_.restrictions.empty() ? 0 : experiment_.restrictions[0].line,
                                  fmt::format("no configuration meets the restrictions on {}", result().device));
        }
        if (std::ranges::any_of(*usual, [](std::uint32_t index) { return index != 0; })) {
            ledger_.note(
                fmt::format("The first values break a restriction, so the default is {}.", result().describe(*usual)));
        }
        if (request_.fresh) {
            ledger_.clear();
        }
        if (control_.on_device) {
            control_.on_device(pool_.survey().hardware);
        }
        publish();
        measure(*usual);
        if (stopped() && !result().confirmed) {
            ledger_.mark_stopped();
        }
        note_checking(*usual);
        for (const std::string& note : pool_.notes()) {
            ledger_.note(note);
        }
        return result();
    }

private:
    void measure(const tuning::Point& usual) {
        try {
            review_baseline(usual);
            search(usual);
            for (bool over = false; !over && !stopped();) {
                try {
                    over = hold_final();
                } catch (const WorkerLost&) {
                    // No finalist is to blame, and times from before and after the loss are not compared.
                }
            }
        } catch (const Error& error) {
            if (stopped()) {
                return;
            }
            const bool passing =
                error.category() == ErrorCategory::framework || error.category() == ErrorCategory::storage;
            if (!passing || !ledger_.has_kept_rows()) {
                throw;
            }
            throw Error(error.category(),
                        fmt::format("{}. What was measured is kept ({}), and tuning again goes on from there",
                                    error.what(), format_count(result().rows.size(), "configuration")));
        }
    }

    [[nodiscard]] const TuningResult& result() const { return ledger_.result(); }
    [[nodiscard]] bool stopped() const { return control_.stop.stop_requested(); }
    [[nodiscard]] bool needs_baseline() const {
        return experiment_.checks.empty() ||
               std::ranges::any_of(experiment_.checks, [](const Check& check) { return check.reference.has_value(); });
    }

    [[nodiscard]] Choices choices_for(TuningLedger::Values values) const {
        Choices choices = choices_;
        choices.values.merge(values);
        return choices;
    }
    /// While there is no baseline, each candidate is its own, and the first that passes stays.
    [[nodiscard]] TrialPool::Task task_for(const tuning::Point& point) const {
        TrialPool::Task task{point, choices_for(result().values_of(point))};
        if (needs_baseline()) {
            task.baseline = ledger_.baseline() ? choices_for(*ledger_.baseline()) : task.choices;
        }
        return task;
    }

    void publish() const {
        if (control_.on_result) {
            control_.on_result(result());
        }
    }
    void report(const TuningProgress& progress) const {
        if (control_.on_progress) {
            control_.on_progress(progress);
        }
    }

    /// False for one that was stopped.
    bool record(const tuning::Point& point, const TrialResult& trial) {
        if (trial.run.status == Status::stopped) {
            return false;
        }
        if (trial.run.passed() && needs_baseline() && !ledger_.baseline()) {
            ledger_.set_baseline(point);
        }
        ledger_.add(row_of(point, trial), !trial.run.unavailable);
        publish();
        return true;
    }

    /// Stored rows were checked against an earlier default. They stand as long as the present one agrees with it.
    void review_baseline(const tuning::Point& usual) {
        const TuningRow* row = ledger_.find(usual);
        if (!ledger_.baseline() || ledger_.baseline() == result().values_of(usual) ||
            (row != nullptr && row->status != Status::wrong)) {
            return;
        }
        pool_.submit(task_for(usual));
        const TrialResult trial = pool_.next().result;
        if (trial.differs && experiment_.checks.empty()) {
            ledger_.clear();
            ledger_.note(
                "The default's output differs from the earlier default's, so the stored results were dropped.");
            publish();
        } else if (row == nullptr) {
            record(usual, trial);
        }
    }

    void search(const tuning::Point& usual) {
        tuning::SearchOptions options = request_.search;
        const bool timed = request_.budget_seconds > 0;
        options.budget = timed && options.budget == 0 ? UINT64_MAX : options.budget;
        tuning::Search search(space_, options);
        for (const TuningRow& row : result().rows) {
            search.tell(row.point, row.cost());
        }
        std::optional<tuning::Point> first = ledger_.find(usual) == nullptr ? std::optional(usual) : std::nullopt;
        if (first) {
            search.claim(usual);
        }
        const std::size_t planned = std::max<std::size_t>(search.history().planned, search.history().taken.size());
        // What is compiled ahead is chosen without the results before it, which costs a small budget too much.
        const bool learns = options.strategy != tuning::Strategy::exhaustive &&
                            options.strategy != tuning::Strategy::random &&
                            static_cast<double>(planned) < space_.size().valid;
        const std::size_t ahead =
            learns ? std::min(pool_.width(), std::max({std::size_t{2}, planned / 12, pool_.station_count()}))
                   : pool_.width();

        const Clock::time_point began = Clock::now();
        const std::size_t resumed = result().rows.size();
        for (;;) {
            report_search(planned, result().rows.size() - resumed, seconds_since(began));
            pool_.set_best(result().best ? result().rows[*result().best].time.median : 0);
            const std::size_t width = needs_baseline() && !ledger_.baseline() ? 1 : ahead;
            while (pool_.open_tasks() < width && !stopped() &&
                   (first || !timed || seconds_since(started_) < request_.budget_seconds)) {
                const std::optional<tuning::Point> point = first ? std::exchange(first, {}) : search.propose();
                if (!point) {
                    break;
                }
                pool_.submit(task_for(*point));
            }
            if (pool_.open_tasks() == 0) {
                return;
            }
            if (const TrialPool::Outcome outcome = pool_.next(); record(outcome.point, outcome.result)) {
                search.tell(outcome.point, ledger_.find(outcome.point)->cost());
            }
        }
    }

    void report_search(std::size_t planned, std::size_t measured, double seconds) const {
        const std::size_t done = result().rows.size();
        const double left = static_cast<double>(planned - std::min(done, planned));
        TuningProgress progress{Stage::searching,
                                fmt::format("{} of {}", done, format_count(planned, "configuration")),
                                done,
                                planned,
                                static_cast<double>(done) / static_cast<double>(planned),
                                measured > 1 ? left * seconds / static_cast<double>(measured) : -1};
        if (const double time_left = std::max(0.0, request_.budget_seconds - seconds_since(started_));
            request_.budget_seconds > 0 && (progress.seconds_left < 0 || time_left < progress.seconds_left)) {
            progress = {Stage::searching,
                        format_count(done, "configuration"),
                        done,
                        0,
                        std::max(progress.fraction, 1 - time_left / request_.budget_seconds),
                        time_left};
        }
        report(progress);
    }

    /// False when a finalist failed, so that there must be another final.
    bool hold_final() {
        const std::vector<std::size_t> finalists = choose_finalists(result());
        if (finalists.empty() || ledger_.restore_final(finalists)) {
            return true;
        }
        report({Stage::final, "Measuring " + format_count(finalists.size(), "finalist") + " again",
                result().rows.size(), result().rows.size()});
        pool_.begin_final();
        std::vector<TuningRow> rows(finalists.size());
        std::ranges::transform(finalists, rows.begin(), [&](std::size_t row) { return result().rows[row]; });
        const auto survives = [&](std::size_t entrant, const TrialResult& trial) {
            if (!trial.run.passed() && trial.run.status != Status::stopped) {
                TuningRow row = row_of(rows[entrant].point, trial);
                row.message.insert(0, "it passed at first, but not in the final: ");
                ledger_.add(std::move(row), !trial.run.unavailable);
            }
            return trial.run.passed();
        };
        for (std::size_t entrant = 0; entrant < rows.size(); ++entrant) {
            const TrialPool::Task task = task_for(rows[entrant].point);
            if (!survives(entrant, pool_.hold(task.choices, {.slot = entrant, .baseline = task.baseline}))) {
                return false;
            }
        }
        Final final(rows.size());
        const Clock::time_point began = Clock::now();
        for (std::vector<std::size_t> round; !(round = final.next_round(1000 * seconds_since(began))).empty();) {
            for (const std::size_t entrant : round) {
                // Finalists share their tensors, so each is checked in its own turn.
                const bool recheck = final.samples(entrant).size() % 4 == 2;
                const TrialResult trial = pool_.sample({.slot = entrant, .burst = true, .recheck = recheck});
                if (!survives(entrant, trial)) {
                    return false;
                }
                final.add(entrant, trial.run.time.median);
            }
        }
        for (std::size_t entrant = 0; entrant < rows.size(); ++entrant) {
            rows[entrant].samples_ms = final.samples(entrant);
            rows[entrant].time = summarize(rows[entrant].samples_ms);
            rows[entrant].tied = final.tied(entrant);
        }
        std::swap(rows.front(), rows[final.winner()]);
        ledger_.set_final(rows);
        return true;
    }

    void note_checking(const tuning::Point& usual) {
        if (!experiment_.checks.empty() || !ledger_.baseline()) {
            return;
        }
        const TuningRow* row = ledger_.find(usual);
        ledger_.note(row != nullptr && !row->passed()
                         ? "The experiment has no check and its default fails, so outputs were compared with those of "
                           "the first configuration that ran."
                         : "The experiment has no check, so outputs were compared with the default's.");
        if (std::ranges::find(result().rows, Status::unchecked, &TuningRow::status) != result().rows.end()) {
            ledger_.note("An unchecked row has no output of the same size as the default's.");
        }
    }

    const TuningRequest& request_;
    const TuningControl& control_;
    Clock::time_point started_ = Clock::now();
    Experiment experiment_;
    Choices choices_;
    Bundle bundle_;
    TrialPool pool_;
    tuning::Space space_;
    TuningLedger ledger_;
};

/// A list stands for its first value.
Choices first_of_lists(Choices choices) {
    for (auto& entry : choices.values) {
        try {
            const expr::Value value = expr::Expression(entry.second).evaluate();
            entry.second = value.is_list() && !value.list().empty() ? plain_text(value.list()[0]) : entry.second;
        } catch (const Error&) {
            // It is text, or reads other names. The experiment will judge it.
        }
    }
    return choices;
}

/// Gives a bare kernel its arguments.
TuningRequest fitted(TuningRequest request, const std::stop_token& stop) {
    if (needs_fitting(request.project.parse(), request.choices)) {
        request.project = fitted_project(
            request.project, without_parameters(request.choices, request.project.parse()),
            request.spread.slurm_jobs > 0 ? EngineOptions{srun_command(request.spread)} : request.engine, stop);
    }
    return request;
}

} // namespace

Project fitted_project(Project project, const Choices& choices, const EngineOptions& options,
                       const std::stop_token& stop) {
    return fitted_project(std::move(project), choices, options, Control{stop});
}

Project fitted_project(Project project, const Choices& choices, const EngineOptions& options, const Control& control) {
    Engine engine(options);
    const Run compiled =
        compile_for_fitting(project, first_of_lists(choices), [&](const Project& attempt, const Choices& known) {
            return engine.compile({attempt, known}, control);
        });
    if (compiled.status != Status::compiled) {
        const bool own_fault = compiled.status == Status::invalid && !compiled.unavailable;
        throw Error(own_fault ? ErrorCategory::input : ErrorCategory::device, compiled.message);
    }
    static_cast<void>(fit_steps(project, compiled));
    return project;
}

TuningResult tune(const TuningRequest& request, const TuningControl& control) {
    if (control.on_progress) {
        control.on_progress({.text = "Starting"});
    }
    try {
        const TuningRequest complete = fitted(request, control.stop);
        return Tuning(complete, control).run();
    } catch (const Error&) {
        if (!control.stop.stop_requested()) {
            throw;
        }
        return {.stopped = true};
    }
}

TuningResult stored_tuning(const TuningRequest& request, const std::stop_token& stop) {
    const TuningControl control{stop};
    const TuningRequest complete = fitted(request, stop);
    return Tuning(complete, control).stored();
}

} // namespace lathe
