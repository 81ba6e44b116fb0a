#include "op_step.hpp"

#include "step_runner.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/experiment/op_experiment.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::worker {
namespace {

class OpStep final : public StepRunner {
public:
    OpStep(Backend backend, OpPlan plan, OpInputs inputs, OpOutputs outputs)
        : StepRunner(std::move(backend)), plan_(std::move(plan)), inputs_(std::move(inputs)),
          outputs_(std::move(outputs)) {}

    StepEvents enqueue() override {
        const Queue queue = backend().queue();
        for (const SharedTensor* input : inputs_) {
            if (input != nullptr) {
                static_cast<void>(input->read(queue, plan_.op().info.name));
            }
        }
        // A library's own event may cover only its last kernel.
        Event first = queue.barrier();
        plan_.run(inputs_, outputs_);
        return {std::move(first), queue.barrier()};
    }

    void launch() override { plan_.run(inputs_, outputs_); }

private:
    OpPlan plan_;
    OpInputs inputs_;
    OpOutputs outputs_;
};

std::string arithmetic_of(const OpCall& call) {
    if (call.inputs.empty() || !call.has(0) || !is_floating(call.type())) {
        return {};
    }
    const bool tf32 = call.type() == ElementType::f32 && call.attributes.contains(std::string(tf32_attribute)) &&
                      call.is_on(tf32_attribute);
    return std::string(tf32 ? "tf32" : to_string(call.type()));
}

std::vector<std::string> warnings_of(const OpPlan& plan, const Knobs& given) {
    std::vector<std::string> warnings = plan.warnings();
    for (const auto& knob : given) {
        if (std::ranges::count(plan.knobs(), knob.first, &Knob::name) == 0) {
            warnings.push_back(fmt::format("{} by {} has no knob {} for this call{}", plan.op().info.name,
                                           plan.implementation(), knob.first,
                                           suggestion_from_names(knob.first, plan.knobs())));
        }
    }
    return warnings;
}

} // namespace

OpCall bind_step(const Stage& stage, const StepKeys& keys, const Op& op, TensorSet& tensors) {
    std::vector<std::optional<TensorSpec>> specs;
    for (const std::string& name : keys.inputs->value) {
        specs.push_back(name == "-" ? std::nullopt : std::optional(tensors.slot(name).recipe.spec));
    }
    const auto read_setting = [&](std::size_t index) -> std::optional<HostTensor> {
        if (index >= specs.size() || !specs[index]) {
            return std::nullopt;
        }
        const TensorSet::Slot& slot = tensors.slot(keys.inputs->value[index]);
        if (slot.written || !slot.recipe.make) {
            throw Error(
                ErrorCategory::input,
                fmt::format("{} is read before any step runs, so {} needs a fill or a file, and no step may write it",
                            op.info.inputs[index].name, slot.recipe.name));
        }
        return slot.recipe.make();
    };
    const Attributes attributes = op.with_settings(stage.instance().attributes(keys, op.info), read_setting);
    OpCall call = op.bind(std::move(specs), attributes, asked_outputs(keys.outputs->value));
    for (std::size_t index = 0; index < call.outputs.size(); ++index) {
        if (call.asked[index]) {
            tensors.add_output(keys.outputs->value[index], call.outputs[index]);
        }
    }
    return call;
}

std::unique_ptr<StepRunner> make_op_step(const Stage& stage, const PlacedStep& step, TensorSet& tensors,
                                         StepResult& result) {
    const StepKeys& keys = step.keys;
    const Op& op = stage.at_line(keys.op->line, [&] { return std::cref(find_op(keys.op->value)); });
    result.name = op.info.name;
    result.hardware = step.hardware;
    result.hardware.properties.clear();
    const Backend backend = stage.open(step.hardware);

    OpCall call = bind_step(stage, keys, op, tensors);
    OpInputs inputs;
    for (const std::string& name : keys.inputs->value) {
        inputs.push_back(call.has(inputs.size()) ? &tensors.use(name, backend.device(), Access::read) : nullptr);
    }
    OpOutputs outputs;
    for (const std::string& name : keys.outputs->value) {
        outputs.push_back(name == "-" ? nullptr : &tensors.use(name, backend.device(), Access::write_only));
    }

    const Work work = op.work(call);
    result.bytes = work.bytes;
    result.flops = work.flops;
    result.arithmetic = arithmetic_of(call);
    announce_planning(stage.context().reporter, op);
    const Stopwatch stopwatch(stage.context().run.compile_ms);
    const Knobs knobs = stage.instance().knobs(keys);
    OpPlan plan(backend, op, std::move(call), stage.instance().implementation(keys), {knobs});
    result.implementation = plan.implementation();
    for (const Knob& knob : plan.knobs()) {
        result.knobs[knob.name] = knob.value;
    }
    for (std::string& warning : warnings_of(plan, knobs)) {
        stage.context().run.diagnostics.push_back({.severity = Severity::warning, .message = std::move(warning)});
    }
    return std::make_unique<OpStep>(backend, std::move(plan), std::move(inputs), std::move(outputs));
}

void announce_planning(Reporter& reporter, const Op& op) {
    reporter.announce({.progress = {Phase::compiling, "Preparing " + op.info.name},
                       .limit = Limit::compile,
                       .subject = op.info.name});
}

} // namespace lathe::worker
