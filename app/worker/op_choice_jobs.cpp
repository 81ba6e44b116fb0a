#include "op_choice_jobs.hpp"

#include "op_step.hpp"

#include <lathe/experiment/op_experiment.hpp>
#include <lathe/experiment/peak_store.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe::worker {
namespace {

/// The user's adopted kernels have no rivals.
std::vector<Contender> contenders_for(const Backend& backend, const Op& op, const OpCall& call) {
    std::vector<Contender> found;
    const bool has_adopted = stored_choices(backend.hardware(), op, call).adopted != nullptr;
    for (const Implementation* implementation : implementations_of(op.info.name, backend.hardware().framework)) {
        if (implementation->refuses(backend.hardware(), call)) {
            continue;
        }
        if (has_adopted && implementation->name == portable_implementation) {
            return {{std::string(adopted_implementation), OpPlan(backend, op, call, adopted_implementation).knobs()}};
        }
        found.push_back({implementation->name, OpPlan(backend, op, call, implementation->name).knobs()});
    }
    return found;
}

/// Adds nothing for a call with only one way to run it, or of a class that is already there.
void add_problem(std::vector<OpProblem>& problems, const Hardware& hardware, const Op& op, const OpCall& call,
                 Reporter& reporter) {
    if (!has_peaks(hardware)) {
        throw Error(ErrorCategory::device,
                    "the times of " + hardware.id() + " are no processor's, so ops cannot be tuned for it");
    }
    OpProblem problem{choice_key(hardware, op, call), hardware.id()};
    const auto key = [](const OpProblem& p) {
        return std::tie(p.device, p.choice.op, p.choice.type, p.choice.shape_class);
    };
    if (std::ranges::count(problems, key(problem), key) > 0) {
        return;
    }
    announce_planning(reporter, op);
    const std::vector<Contender> contenders = contenders_for(Backend::open(hardware), op, call);
    bool has_choice = contenders.size() > 1;
    for (const Contender& contender : contenders) {
        std::vector<std::string>& names = problem.knobs[contender.name];
        for (const Knob& knob : contender.value) {
            names.push_back(knob.name);
            has_choice = has_choice || knob.values.size() > 1;
        }
    }
    if (has_choice) {
        problem.call = to_string(call.input(0));
        problem.experiment = op_tuning_experiment(op.info, call, contenders);
        problems.push_back(std::move(problem));
    }
}

/// Whether any of the op's cases compiles one of the files. It shows in a plan that fails when they are all spoilt.
bool uses_any(const Backend& backend, const Op& op, KernelFiles files) {
    for (auto& file : files) {
        file.second = "#include <lathe/portable.h>\n#error used\n";
    }
    const PlanOptions spoilt{.files = std::make_shared<const KernelFiles>(std::move(files))};
    return std::ranges::any_of(op.cases, [&](const OpCase& sample) {
        try {
            const OpPlan plan(backend, op, op.bind_case(sample, op.info.types.front()), adopted_implementation, spoilt);
            return false;
        } catch (const CompileError&) {
            return true;
        }
    });
}

} // namespace

std::vector<OpProblem> workload_problems(const Hardware& hardware, const std::vector<std::string>& ops,
                                         Reporter& reporter) {
    std::vector<const Op*> chosen(ops.size());
    std::ranges::transform(ops, chosen.begin(), [](const std::string& name) { return &find_op(name); });
    // Beyond the caches, and with room for a dozen tensors.
    const std::size_t wanted = std::size_t{1} << (hardware.kind == HardwareKind::cpu ? 23U : 26U);
    const std::size_t elements = std::min<std::size_t>(wanted, std::bit_floor(hardware.memory_bytes / 64));
    std::vector<OpProblem> problems;
    for (const Op* op : chosen.empty() ? all_ops() : chosen) {
        for (const OpCase& workload : op->workloads ? op->workloads(elements) : std::vector<OpCase>()) {
            OpCall call = op->bind_case(workload, ElementType::f32);
            // As it is mostly called: a gradient for all of its outputs, and another op for those that it must give.
            for (std::size_t index = 1; index < call.asked.size() && op->info.gradient_of.empty(); ++index) {
                call.asked[index] = !op->info.outputs[index].optional;
            }
            add_problem(problems, hardware, *op, call, reporter);
        }
    }
    return problems;
}

std::vector<OpProblem> step_problems(const JobContext& context) {
    const Stage stage(context, false);
    TensorSet tensors(stage);
    std::vector<OpProblem> problems;
    for (const PlacedStep& step : stage.placed_steps()) {
        if (step.keys.op) {
            stage.at_line(step.keys.op->line, [&] {
                const Op& op = find_op(step.keys.op->value);
                add_problem(problems, step.hardware, op, bind_step(stage, step.keys, op, tensors), context.reporter);
            });
        }
    }
    return problems;
}

std::vector<CaseResult> adopt(const Hardware& hardware, const Op& op, const KernelFiles& files, Reporter& reporter) {
    reporter.retire();
    announce_planning(reporter, op);
    if (!uses_any(Backend::open(hardware), op, files)) {
        std::vector<std::string> names;
        std::ranges::transform(files, std::back_inserter(names), [](const auto& file) { return file.first; });
        throw Error(ErrorCategory::input,
                    fmt::format("{} on {} uses no file named {}; a copy must keep the name of Lathe's file",
                                op.info.name, hardware.id(), fmt::join(names, " or ")));
    }
    std::vector<CaseResult> cases = test_portable(
        hardware, op, {.files = std::make_shared<const KernelFiles>(files)}, [&](const std::string& name) {
            reporter.announce(
                {.progress = {Phase::checking, "Checking " + name}, .limit = Limit::compile, .subject = name});
        });
    if (cases.back().outcome != CaseOutcome::failed) {
        store_adoption(hardware, op.info.name, files);
    }
    return cases;
}

} // namespace lathe::worker
