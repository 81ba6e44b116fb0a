#include "run_job.hpp"

#include "cancellation.hpp"

#include <algorithm>

namespace lathe::worker {
namespace {

/// What one look at the tensors found.
struct Findings {
    std::map<std::string, HostTensor> values; ///< Of the tensors that may have changed.
    std::vector<Agreement> agreements;
    std::vector<Overrun> overruns;
    std::string complaint; ///< Empty when all is well.
};

class RunJob {
public:
    explicit RunJob(const JobContext& context) : context_(context), run_(context.run), stage_(context, false) {}

    void perform(Recorder& recorder, Timer* timer) {
        run_.values = stage_.instance().values();
        auto pipeline = std::make_unique<Pipeline>(stage_, stage_.placed_steps(), run_.steps);
        const TensorSet& tensors = pipeline->tensors();
        for (const Check& check : stage_.experiment().checks) {
            stage_.at_line(check.tensor.line, [&] { static_cast<void>(tensors.slot(check.tensor.value)); });
        }
        context_.reporter.partial(run_);
        if (timer != nullptr) {
            timer->admit(*pipeline);
        }
        pipeline->first_pass();

        // The outputs are taken before anything else runs: a kernel that wrote out of bounds may have left a mine.
        context_.reporter.announce(Phase::checking, "Checking");
        Findings findings = observe(tensors, false);
        for (const Check& check : stage_.experiment().checks) {
            expectations_.push_back(stage_.at_line(check.line, [&] { return expectation_of(stage_, check, tensors); }));
        }
        judge(tensors, findings, 0);
        record(tensors, findings, 0);
        warn_of_empty_results(tensors, findings);
        finish_trace(recorder, *pipeline);
        if (run_.status == Status::wrong) {
            return;
        }

        if (timer != nullptr) {
            timer->measure(stage_, pipeline);
        } else {
            pipeline->measure();
        }
        check_again(*pipeline);
    }

private:
    void check_again(Pipeline& pipeline) {
        const TensorSet& tensors = pipeline.tensors();
        context_.reporter.announce(Phase::checking, "Checking again");
        Findings again = observe(tensors, true);
        judge(tensors, again, 1);
        if (!again.complaint.empty()) {
            again.complaint.insert(0, wrong_again);
            record(tensors, again, 1);
        } else if (context_.job.profiling.counters) {
            pipeline.read_counters();
        }
    }

    void finish_trace(Recorder& recorder, Pipeline& pipeline) {
        const Profiling& profiling = context_.job.profiling;
        if (profiling.timeline && run_.status != Status::wrong) {
            pipeline.warm_passes();
        }
        run_.trace = recorder.stop();
        if (std::none_of(run_.steps.begin(), run_.steps.end(),
                         [](const StepResult& step) { return step.device.starts_with("cuda"); })) {
            return;
        }
        if (!profiling.timeline) {
            run_.trace.notes.emplace_back("The GPU's own work is recorded when the run is profiled.");
        }
        if (profiling.timeline || profiling.counters) {
            // CUPTI never quite leaves a process.
            context_.reporter.retire();
        }
    }

    [[nodiscard]] bool is_checked(const std::string& name) const {
        const std::vector<Check>& checks = stage_.experiment().checks;
        return std::any_of(checks.begin(), checks.end(),
                           [&](const Check& check) { return check.tensor.value == name; });
    }

    [[nodiscard]] Findings observe(const TensorSet& tensors, bool only_checked) const {
        const Span span(Activity::range, "read the results");
        Findings findings{.overruns = tensors.overruns()};
        if (!findings.overruns.empty()) {
            context_.reporter.retire();
        }
        for (const TensorSet::Slot& slot : tensors.slots()) {
            const bool may_differ = slot.written || slot.initial == nullptr;
            if (is_checked(slot.recipe.name) || (may_differ && (!only_checked || !findings.overruns.empty()))) {
                findings.values.emplace(slot.recipe.name, slot.tensor.snapshot());
            }
        }
        return findings;
    }

    void judge(const TensorSet& tensors, Findings& findings, unsigned salt) {
        const Span span(Activity::range, "compare");
        if (!findings.overruns.empty()) {
            findings.complaint = to_string(findings.overruns.front());
        }
        for (Expectation& expected : expectations_) {
            const TensorSet::Slot& slot = tensors.slot(expected.tensor);
            const Check& check = stage_.experiment().checks[findings.agreements.size()];
            const auto measure = [&] {
                return measure_agreement(findings.values.at(expected.tensor), expected.reference.values,
                                         expected.tolerance, poison_of(slot, salt));
            };
            Agreement& agreement = findings.agreements.emplace_back(measure());
            if (!agreement.passed() && allow_for_cancellation(stage_, check, tensors, expected)) {
                agreement = measure();
            }
            if (!agreement.passed() && findings.complaint.empty()) {
                findings.complaint = describe(agreement, expected.tensor, slot.recipe.spec);
            }
        }
    }

    /// A run can pass and still show nothing.
    void warn_of_empty_results(const TensorSet& tensors, const Findings& findings) {
        const auto warn = [&](std::string message) {
            run_.diagnostics.push_back({.severity = Severity::warning, .message = std::move(message)});
        };
        for (const Expectation& expected : expectations_) {
            if (is_all_nan(expected.reference.values)) {
                warn("the reference for " + expected.tensor + " is all NaN, so this check says little");
            }
        }
        for (const TensorSet::Slot& slot : tensors.slots()) {
            const std::string& name = slot.recipe.name;
            if (!slot.result || slot.initial != nullptr || is_checked(name) || slot.recipe.spec.size() == 0) {
                continue;
            }
            const HostTensor& values = findings.values.at(name);
            if (Poison(values.type()).is(values.bytes().data()) && count_unwritten(values) == values.size()) {
                warn(name + " was never written");
            } else if (is_all_nan(values)) {
                warn(name + " is all NaN; " + nan_advice(name));
            }
        }
    }

    StoredTensor keep(const NamedTensor& tensor) const {
        context_.warm.results[tensor.blob] = tensor.values.bytes();
        return {tensor.values.spec(), tensor.blob};
    }

    void record(const TensorSet& tensors, const Findings& findings, unsigned salt) {
        run_.tensors.resize(tensors.slots().size());
        auto result = run_.tensors.begin();
        for (const TensorSet::Slot& slot : tensors.slots()) {
            const std::string& name = slot.recipe.name;
            if (const auto found = findings.values.find(name); found != findings.values.end()) {
                *result = {name, keep(NamedTensor(found->second)), slot.written};
                result->poison = slot.initial == nullptr ? std::optional(slot.written ? salt : 0) : std::nullopt;
                // A pointer that is not const may still be only read.
                result->written = slot.written && (slot.initial == nullptr || is_checked(name) ||
                                                   result->value.blob != slot.initial->host.blob);
            } else if (result->name.empty()) {
                *result = {name, keep(slot.initial->host)};
            }
            (result++)->current_on = slot.tensor.current_devices();
        }
        run_.checks.clear();
        for (std::size_t index = 0; index < expectations_.size(); ++index) {
            const Expectation& expected = expectations_[index];
            run_.checks.push_back(
                {expected.tensor, expected.against, keep(expected.reference), findings.agreements[index]});
        }
        run_.overruns = findings.overruns;
        run_.message = findings.complaint;
        run_.status = !findings.complaint.empty() ? Status::wrong
                      : expectations_.empty()     ? Status::unchecked
                                                  : Status::correct;
    }

    const JobContext& context_;
    Run& run_;
    Stage stage_;
    std::vector<Expectation> expectations_;
};

} // namespace

void run_job(const JobContext& context, Timer* timer) {
    WarmState& warm = context.warm;
    warm.results.clear();
    const bool profiled = context.job.profiling.timeline;
    Recorder recorder(profiled ? 100'000 : 10'000, profiled ? Probes::serial : Probes::off);
    RunJob(context).perform(recorder, timer);
    // A run that was refused or did not compile ages nothing: the next one will want the same tensors.
    warm.decoded.sweep(0);
    warm.initial.sweep(0);
    warm.references.sweep(0);
}

} // namespace lathe::worker
