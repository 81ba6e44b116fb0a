#include "trials.hpp"

#include "cancellation.hpp"

#include <lathe/tuning/measuring.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace lathe::worker {
namespace {

/// Equal for configurations whose tensors start out the same.
std::string tensors_key(const Stage& stage) {
    std::string key;
    for (const TensorRecipe& recipe : stage.instance().tensors()) {
        key += fmt::format("{} {} {}\n", recipe.name, to_string(recipe.spec), recipe.key);
    }
    return key;
}

std::string choices_key(const Choices& choices) {
    std::string key;
    for (const auto& [name, value] : choices.values) {
        key += fmt::format("{}={}\n", name, value);
    }
    return key;
}

} // namespace

/// A Stage with all that it refers to.
struct Trials::Setting {
    Job job;
    Bundle bundle;
    Run run;
    std::optional<Stage> stage;
    std::optional<TensorSet> tensors;

    const Stage& open(WarmState& warm, Reporter& reporter) {
        return stage.emplace(JobContext{job, bundle, warm, reporter, run}, false);
    }
    [[nodiscard]] std::unique_ptr<Setting> with(const Choices& choices) const {
        auto other = std::make_unique<Setting>();
        other->job = job;
        other->job.choices = choices;
        other->bundle = bundle;
        return other;
    }
};

struct Trials::Expected {
    Expectation expectation;
    bool keeps_poison = false; ///< Whether the reference itself has elements that were never written.
    std::unique_ptr<QuickCheck> quick;
    bool allowed_for = false; ///< Whether cancellation has been looked for, which costs two references.
};

struct Trials::Trial {
    std::shared_ptr<Setting> setting = std::make_shared<Setting>();
    std::optional<Pipeline> pipeline;
    Expectations expectations;
    double first_ms = 0;
};

Trials::Trials(WarmState& warm, Reporter& reporter) : warm_(warm), reporter_(reporter) {}

Trials::~Trials() = default;

std::shared_ptr<TensorSet> Trials::tensors_for(const std::shared_ptr<Setting>& setting, std::size_t slot) {
    const Stage& stage = *setting->stage;
    // The shapes of ops' outputs may follow the parameters, and are not known yet.
    const bool all_declared = stage.experiment().tensor_names().size() == stage.experiment().tensors.size();
    if (const std::string key = tensors_key(stage); !tensors_ || key != tensors_key_ || !all_declared) {
        tensors_.reset();
        if (slot == 0) { // Held trials point into these.
            warm_.initial.sweep(2);
            warm_.references.sweep(2);
        }
        tensors_ = {setting, &setting->tensors.emplace(stage)};
        tensors_key_ = key;
    }
    return tensors_;
}

Trials::Expectations Trials::from_checks(const Trial& trial, const Choices* baseline) {
    const Stage& stage = *trial.setting->stage;
    const TensorSet& tensors = trial.pipeline->tensors();
    const Instance& instance = stage.instance();
    Expectations all;
    for (const Check& check : stage.experiment().checks) {
        const TensorSet::Slot& slot =
            *stage.at_line(check.tensor.line, [&] { return &tensors.slot(check.tensor.value); });
        const std::string key =
            fmt::format("check {} {} {} {}", all.size(), check.rtol ? instance.amount(*check.rtol) : -1,
                        check.atol ? instance.amount(*check.atol) : -1,
                        check.reference ? tensors_key(stage) + (baseline != nullptr ? choices_key(*baseline) : "")
                                        : instance.reference_key(check, slot.recipe.spec));
        all.push_back(expected_.get(key, [&] {
            // A reference kernel sees the parameters too, and a candidate must not be able to bend it.
            const auto usual = check.reference && baseline != nullptr ? trial.setting->with(*baseline) : nullptr;
            const bool fits = usual && tensors_key(usual->open(warm_, reporter_)) == tensors_key(stage);
            Expectation expectation =
                stage.at_line(check.line, [&] { return expectation_of(fits ? *usual->stage : stage, check, tensors); });
            reporter_.announce(Phase::checking, "Checking");
            auto quick = QuickCheck::make(expectation, slot);
            return std::make_shared<Expected>(Expected{std::move(expectation), false, std::move(quick)});
        }));
    }
    return all;
}

Trials::Expectations Trials::from_baseline(const Trial& trial, const Choices& baseline) {
    const auto outputs_of = [](const Pipeline& pipeline) {
        std::vector<Expectation> outputs;
        for (const TensorSet::Slot& slot : pipeline.tensors().slots()) {
            // What a later step only reads is scratch, which configurations may lay out as they like.
            if (slot.result) {
                outputs.push_back({slot.recipe.name, "the default's output", NamedTensor(slot.tensor.snapshot())});
            }
        }
        const auto says_nothing = [](const Expectation& output) { return is_all_nan(output.reference.values); };
        if (!outputs.empty() && std::ranges::all_of(outputs, says_nothing)) {
            throw Error(ErrorCategory::input,
                        fmt::format("{} is all NaN, so no other result can be checked against it; {}",
                                    outputs[0].tensor, nan_advice(outputs[0].tensor)));
        }
        return outputs;
    };
    const std::vector<Expectation>& outputs = baseline_outputs_.get(choices_key(baseline), [&] {
        if (trial.setting->job.choices == baseline) {
            return outputs_of(*trial.pipeline);
        }
        const std::unique_ptr<Setting> usual = trial.setting->with(baseline);
        const Stage& stage = usual->open(warm_, reporter_);
        Pipeline pipeline(stage, stage.placed_steps(), usual->run.steps);
        pipeline.first_pass();
        reporter_.announce(Phase::checking, "Checking");
        return outputs_of(pipeline);
    });
    Expectations all;
    for (const Expectation& output : outputs) {
        const TensorSet::Slot& slot = trial.pipeline->tensors().slot(output.tensor);
        const HostTensor& reference = output.reference.values;
        if (slot.recipe.spec.size() != reference.size()) {
            continue;
        }
        const std::string key =
            fmt::format("{} {} {}", output.reference.blob, output.tensor, to_string(slot.recipe.spec));
        all.push_back(expected_.get(key, [&] {
            // Both sides have rounding errors, and the coarser type's are the larger.
            const Tolerance own = default_tolerance(slot.recipe.spec.type, reference, 2);
            const Tolerance other = default_tolerance(reference.type(), reference, 2);
            auto made =
                std::make_shared<Expected>(Expected{output, slot.initial == nullptr && count_unwritten(reference) > 0});
            made->expectation.tolerance = own.rtol > other.rtol ? own : other;
            made->quick = made->keeps_poison ? nullptr : QuickCheck::make(made->expectation, slot);
            return made;
        }));
    }
    return all;
}

void Trials::judge(Trial& trial, unsigned salt, bool outputs_too, TrialResult& result) {
    Run& run = trial.setting->run;
    const TensorSet& tensors = trial.pipeline->tensors();
    run.status = trial.expectations.empty() ? Status::unchecked : Status::correct;
    if (const std::vector<Overrun> overruns = tensors.overruns(); !overruns.empty()) {
        reporter_.retire();
        run.status = Status::wrong;
        run.message = to_string(overruns.front());
        return;
    }
    const Stage& stage = *trial.setting->stage;
    const std::vector<Check>& checks = stage.experiment().checks;
    for (std::size_t index = 0; outputs_too && index < trial.expectations.size(); ++index) {
        const std::shared_ptr<Expected>& expected = trial.expectations[index];
        const Expectation& wanted = expected->expectation;
        const TensorSet::Slot& slot = tensors.slot(wanted.tensor);
        if (expected->quick && expected->quick->acquits(slot.tensor)) {
            continue;
        }
        const auto measure = [&] {
            return measure_agreement(slot.tensor.snapshot(), wanted.reference.values, wanted.tolerance,
                                     expected->keeps_poison ? std::nullopt : poison_of(slot, salt));
        };
        Agreement agreement = measure();
        if (!agreement.passed() && !checks.empty() && !std::exchange(expected->allowed_for, true) &&
            allow_for_cancellation(stage, checks[index], tensors, expected->expectation)) {
            agreement = measure();
        }
        if (!agreement.passed()) {
            run.status = Status::wrong;
            run.message = describe(agreement, wanted.tensor, slot.recipe.spec);
            run.message += checks.empty() ? ", going by " + wanted.against : "";
            result.differs = true;
            return;
        }
    }
}

TrialResult Trials::start(const Job& job, Bundle bundle, const TrialOrder& order) {
    if (order.slot == 0) {
        held_.clear();
        warm_.programs.sweep(16);
        expected_.sweep(4);
        baseline_outputs_.sweep(4);
    }
    auto trial = std::make_unique<Trial>();
    Setting& setting = *trial->setting;
    setting.job = job;
    setting.bundle = std::move(bundle);
    TrialResult result;
    attempt(setting.run, reporter_, [&] {
        const Stage& stage = setting.open(warm_, reporter_);
        trial->pipeline.emplace(stage, stage.placed_steps(), setting.run.steps,
                                tensors_for(trial->setting, order.slot));
        reporter_.partial(setting.run);
        trial->first_ms = trial->pipeline->first_pass();
        reporter_.announce(Phase::checking, "Checking");
        // The guard zones come before anything else runs: a kernel that wrote out of bounds may have left a mine.
        judge(*trial, 0, false, result);
        if (setting.run.passed()) {
            trial->expectations = stage.experiment().checks.empty() && order.baseline
                                      ? from_baseline(*trial, *order.baseline)
                                      : from_checks(*trial, order.baseline ? &*order.baseline : nullptr);
            judge(*trial, 0, true, result);
        }
    });
    // The final loads the finalists again. An OpenCL driver for the CPU has a cache of its own, and is slow to give
    // a binary.
    for (const Program& program : std::exchange(warm_.uncached, {})) {
        if (setting.run.passed() && program.device().hardware().framework != "opencl") {
            program.store_in_cache();
        }
    }
    result.run = setting.run;
    if (result.run.passed()) {
        held_[order.slot] = std::move(trial);
    }
    return result;
}

TrialResult Trials::sample(const TrialOrder& order) {
    constexpr double burst_ms = 3;
    constexpr std::size_t burst_samples = 25;
    const auto found = held_.find(order.slot);
    if (found == held_.end()) {
        throw Error(ErrorCategory::framework, "the worker that held the configuration is gone");
    }
    Trial& trial = *found->second;
    Run& run = trial.setting->run;
    const unsigned salt = std::ranges::any_of(trial.expectations, &Expected::keeps_poison) ? 0 : 1;
    TrialResult result;
    reporter_.announce(Phase::timing, "Timing");
    attempt(run, reporter_, [&] {
        std::vector<double> samples{trial.first_ms};
        const std::int64_t start_ns = now_ns();
        trial.pipeline->repeat(salt, 0, [&](const std::vector<double>& times) {
            samples.push_back(times.front());
            if (order.burst) {
                return samples.size() <= burst_samples && static_cast<double>(now_ns() - start_ns) < burst_ms * 1e6;
            }
            const tuning::Sampling verdict = tuning::judge_samples(samples, order.best_ms);
            result.cut_short = verdict == tuning::Sampling::hopeless;
            return verdict == tuning::Sampling::go_on;
        });
        const std::span<const double> kept = tuning::settled(samples);
        run.samples_ms.assign(kept.begin(), kept.end());
        run.time = summarize(kept);
        if (!order.burst || order.recheck) {
            reporter_.announce(Phase::checking, "Checking again");
            judge(trial, salt, !result.cut_short, result);
            run.message.insert(0, run.passed() ? "" : wrong_again);
        }
    });
    result.run = run;
    return result;
}

} // namespace lathe::worker
