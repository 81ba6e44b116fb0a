#include "inspect_job.hpp"

#include "step_runner.hpp"

#include <lathe/inspection/inspector.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lathe::worker {
namespace {

/// What simulates "emulator" or "opencl".
Hardware simulator_for(const std::string& framework, Reporter& reporter) {
    if (framework != "opencl") {
        return reporter.find("emulator");
    }
    reporter.announce(
        {.progress = {Phase::starting, "Loading Oclgrind"}, .limit = Limit::compile, .subject = "Oclgrind"});
    const Framework oclgrind = Framework::load(opencl_simulator);
    if (const auto& missing = oclgrind.unavailable()) {
        throw Error(ErrorCategory::framework,
                    fmt::format("OpenCL is inspected through Oclgrind: {}. {}", missing->reason, missing->fix));
    }
    return oclgrind.hardware().at(0);
}

struct PlannedStep {
    PlacedStep watched; ///< On its simulator, if it has one.
    bool inspectable = false;
};

/// Every kernel that can is simulated, whichever device its step names. Ops only supply data.
PlannedStep plan(const Stage& stage, const Step& step) {
    Reporter& reporter = stage.context().reporter;
    const Choices& choices = stage.context().job.choices;
    for (const std::string& framework :
         {choices.device, std::string(choices.device == "opencl" ? "emulator" : "opencl")}) {
        StepKeys keys = step.effective(framework, choices.variant);
        if (keys.op) {
            keys.implementation.reset();
            keys.knobs.reset();
            return {{std::move(keys), reporter.find("native"), step.line}};
        }
        const Language language = keys.source ? stage.instance().kernel_choice(keys).source.language : Language::cpp;
        if (const auto able = frameworks_for(language);
            !is_binary(language) && std::count(able.begin(), able.end(), framework) > 0) {
            return {{std::move(keys), simulator_for(framework, reporter), step.line}, true};
        }
    }
    return {stage.place_reference(step)};
}

class InspectJob {
public:
    InspectJob(const JobContext& context, const InspectionFocus& focus)
        : context_(context), focus_(focus), stage_(context, false), tensors_(stage_) {
        context.run.values = stage_.instance().values();
        for (const Step& step : stage_.experiment().steps) {
            steps_.push_back(stage_.at_line(step.line, [&] { return plan(stage_, step); }));
        }
    }

    void perform(std::vector<LaunchInspection>& launches) {
        keep_wanted_steps();
        for (const PlannedStep& step : steps_) {
            if (step.inspectable) {
                LaunchInspection& launch = launches.emplace_back(inspect(step.watched));
                const bool overruns = std::any_of(launch.findings.begin(), launch.findings.end(), [](const Finding& f) {
                    return f.kind == FindingKind::out_of_bounds;
                });
                if ((overruns || launch.cut_short) && &step != &steps_.back()) {
                    launch.notes.emplace_back("the later steps need this one's results, so they were not inspected");
                    break;
                }
            }
            if (&step != &steps_.back()) {
                StepResult unused;
                earlier_.push_back(make_step(stage_, at_full_speed(step.watched), tensors_, unused));
            }
        }
        context_.run.status = Status::unchecked;
    }

private:
    /// Leaves none after the last that is to be inspected.
    void keep_wanted_steps() {
        std::size_t launch = 0;
        for (PlannedStep& step : steps_) {
            if (step.inspectable) {
                step.inspectable = focus_.launch.value_or(launch) == launch;
                ++launch;
            }
        }
        while (!steps_.empty() && !steps_.back().inspectable) {
            steps_.pop_back();
        }
        if (steps_.empty()) {
            throw Error(ErrorCategory::input, launch == 0 ? "there is no CUDA or OpenCL kernel to inspect"
                                                          : fmt::format("there is no launch {}: the last is {}",
                                                                        focus_.launch.value_or(0) + 1, launch));
        }
    }

    /// Oclgrind would take minutes over a whole launch.
    PlacedStep at_full_speed(PlacedStep step) const {
        if (step.hardware.framework == opencl_simulator) {
            step.hardware = context_.reporter.find("opencl");
        }
        return step;
    }

    std::map<int, InspectedTensor> tensors_of(const PlacedStep& step, const std::set<std::string>& written) const {
        std::map<int, InspectedTensor> found;
        int index = 0;
        for (const ArgumentValue& argument : stage_.instance().kernel_launch(step.keys, tensors_.names()).arguments) {
            if (argument.kind == ArgumentValue::Kind::tensor) {
                const TensorRecipe& recipe = tensors_.slot(argument.tensor).recipe;
                found[index] = {recipe.name, recipe.spec, !recipe.make, !written.contains(recipe.name)};
            }
            ++index;
        }
        return found;
    }

    void run(StepRunner& step, const std::string& text, const std::string& subject) const {
        // A simulator, and the inspector on top of it, take far longer than the launch that the limit was meant for.
        context_.reporter.announce(
            {.progress = {Phase::running, text}, .limit = Limit::launch, .launches = 6, .subject = subject});
        step.enqueue();
        step.backend().finish();
    }

    /// An inspected launch may be sampled, so its inputs come from the ordinary builds of the steps before it.
    LaunchInspection inspect(PlacedStep step) {
        std::set<std::string> written;
        for (const TensorSet::Slot& slot : tensors_.slots()) {
            written.insert(slot.written ? slot.recipe.name : "");
        }
        step.keys.options = step.keys.options.value_or(decltype(step.keys.options)::value_type{});
        step.keys.options->value.emplace_back(inspection_flag);
        StepResult& result = context_.run.steps.emplace_back(StepResult{.device = step.hardware.id()});
        const std::unique_ptr<StepRunner> watched = make_step(stage_, step, tensors_, result);
        context_.reporter.partial(context_.run);

        context_.reporter.announce(Phase::preparing, "Preparing the tensors");
        tensors_.reset(0, TensorSet::Reset::all);
        for (const auto& earlier : earlier_) {
            run(*earlier, "Running the steps before " + result.name, "a step before " + result.name);
        }
        Inspector inspector(tensors_of(step, written), {}, focus_);
        run(*watched, "Inspecting " + result.name, result.name);
        LaunchInspection launch = inspector.result();
        launch.kernel = result.name;
        launch.simulator = step.hardware.framework;
        return launch;
    }

    const JobContext& context_;
    const InspectionFocus& focus_;
    Stage stage_;
    TensorSet tensors_;
    std::vector<PlannedStep> steps_;
    std::vector<std::unique_ptr<StepRunner>> earlier_;
};

} // namespace

void inspect_job(const JobContext& context, std::vector<LaunchInspection>& launches, const InspectionFocus& focus) {
    // Expressions and overrides see a GPU's limits, under the name of the framework that is simulated.
    Job job = context.job;
    job.target = context.reporter.find("emulator");
    job.target->framework = job.choices.device;
    InspectJob({job, context.bundle, context.warm, context.reporter, context.run}, focus).perform(launches);
    context.run.device = context.run.steps.front().hardware;
}

} // namespace lathe::worker
