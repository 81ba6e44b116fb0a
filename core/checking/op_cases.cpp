// The conformance cases for ops: each of an op's own calls, on random data, against its f64 reference.
#include "agreement.hpp"
#include "case_inputs.hpp"
#include "test_case.hpp"

#include <lathe/compute/module.hpp>
#include <lathe/compute/op_choices.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::detail {
namespace {

/// One call's tensors, between guard zones, and what its outputs should be.
class Trial {
public:
    Trial(const Backend& backend, OpPlan plan, ReferenceInputs values, std::vector<HostTensor> references)
        : backend_(backend), plan_(std::move(plan)), values_(std::move(values)), references_(std::move(references)) {
        const OpCall& call = plan_.call();
        for (std::size_t i = 0; i < call.inputs.size(); ++i) {
            inputs_.emplace_back();
            if (call.inputs[i]) {
                inputs_[i] = zones_.make_tensor(info().inputs[i].name, call.input(i));
                const TensorGuard guard = inputs_[i]->write_only(backend.device());
                backend.queue().write(guard.buffer(), values_[i]->bytes().view());
            }
        }
        for (std::size_t i = 0; i < call.outputs.size(); ++i) {
            outputs_.push_back(zones_.make_tensor(info().outputs[i].name, call.outputs[i]));
        }
    }

    void run_into_poison(unsigned salt) {
        OpOutputs outputs;
        for (SharedTensor& output : outputs_) {
            Poison(output.type(), salt).fill(backend_.queue(), output.write_only(backend_.device()).buffer());
            outputs.push_back(plan_.call().asked[outputs.size()] ? &output : nullptr);
        }
        run_and_compare(outputs, salt);
        for (std::size_t i = 0; i < inputs_.size(); ++i) {
            expect(!inputs_[i] || inputs_[i]->snapshot().bytes().text() == values_[i]->bytes().text(),
                   fmt::format("the input {} was changed", info().inputs[i].name));
        }
    }

    /// Writes each output over the input that it may share memory with. That spoils the inputs, so it comes last.
    void run_in_place() {
        OpOutputs outputs;
        bool shared = false;
        for (std::size_t i = 0; i < outputs_.size(); ++i) {
            const std::optional<std::size_t> input = info().outputs[i].may_alias;
            const bool asked = plan_.call().asked[i];
            const bool fits = asked && input && inputs_[*input] && inputs_[*input]->spec() == outputs_[i].spec();
            outputs.push_back(fits ? &*inputs_[*input] : asked ? &outputs_[i] : nullptr);
            shared = shared || fits;
        }
        try {
            if (shared) {
                run_and_compare(outputs, 0);
            }
        } catch (const Error& error) {
            throw error.within("in place");
        }
    }

private:
    [[nodiscard]] const OpInfo& info() const { return plan_.op().info; }

    void run_and_compare(const OpOutputs& outputs, unsigned salt) {
        OpInputs inputs;
        for (const std::optional<SharedTensor>& input : inputs_) {
            inputs.push_back(input ? &*input : nullptr);
        }
        plan_.run(inputs, outputs);
        expect_intact(zones_);
        const bool allows_tf32 = plan_.call().attributes.contains(tf32_attribute) && plan_.call().is_on(tf32_attribute);
        for (std::size_t i = 0; i < outputs.size(); ++i) {
            if (outputs[i] == nullptr) {
                continue;
            }
            const HostTensor output = outputs[i]->snapshot();
            const Tolerance tolerance = default_tolerance(output.type(), references_[i],
                                                          plan_.op().tolerance_factor_for(output.type(), allows_tf32));
            const Agreement agreement =
                measure_agreement(output, references_[i], tolerance, Poison(output.type(), salt));
            expect(agreement.passed(), describe(agreement, info().outputs[i].name, output.spec()));
        }
    }

    Backend backend_;
    OpPlan plan_;
    ReferenceInputs values_;
    std::vector<HostTensor> references_;
    GuardZones zones_;
    std::vector<std::optional<SharedTensor>> inputs_;
    std::vector<SharedTensor> outputs_;
};

/// The call with each optional output as the only one of them, and with none.
std::vector<OpCall> sparing_calls(const OpInfo& op, const OpCall& call) {
    OpCall least = call;
    std::transform(op.outputs.begin(), op.outputs.end(), least.asked.begin(),
                   [](const Operand& output) { return !output.optional; });
    std::vector<OpCall> calls{least};
    for (std::size_t index = 0; index < op.outputs.size(); ++index) {
        if (op.outputs[index].optional && call.wants(index)) {
            calls.emplace_back(least).asked[index] = true;
        }
    }
    std::erase(calls, call);
    return calls;
}

/// `name` is the implementation's, or "adopted" for the portable one over other files.
void test_implementation(const Backend& backend, const Op& op, const Implementation& implementation, ElementType type,
                         std::string_view name, const PlanOptions& options) {
    std::string refusal = "the op has no test cases";
    bool ran = false;
    for (std::size_t index = 0; index < op.cases.size(); ++index) {
        const OpCase& example = op.cases[index];
        const OpCall whole = op.bind_case(example, type);
        std::vector<OpCall> calls = sparing_calls(op.info, whole);
        calls.insert(calls.begin(), whole);
        std::erase_if(calls, [&](const OpCall& call) {
            const std::optional<std::string> reason = implementation.refuses(backend.hardware(), call);
            refusal = reason.value_or(refusal);
            return reason.has_value();
        });
        if (calls.empty()) {
            continue;
        }
        const ReferenceInputs values = case_inputs(op.info, example, whole, index);
        const std::vector<HostTensor> references = op.evaluate(values, whole.attributes);
        for (const OpCall& call : calls) {
            try {
                Trial trial(backend, OpPlan(backend, op, call, name, options), values, references);
                trial.run_into_poison(0);
                // Twice: a plan must be reusable, and an unwritten integer cannot equal its reference both times.
                if (&call == &calls.front()) {
                    trial.run_into_poison(1);
                    trial.run_in_place();
                }
            } catch (const Error& error) {
                throw error.within(describe_call(op.info, call, example));
            }
        }
        ran = true;
    }
    if (!ran) {
        throw Skipped(refusal);
    }
}

[[noreturn]] void report_unimplemented(const Backend& backend) {
    const std::string& framework = backend.hardware().framework;
    std::string reason = "there is no implementation for " + framework;
    for (const ModuleFailure& failure : plugin_failures()) {
        if (failure.file.ends_with("." + framework + ".so")) {
            reason += fmt::format("; {} did not load: {}", failure.file, failure.reason);
        }
    }
    throw Skipped(reason);
}

void add_type_cases(std::vector<TestCase>& cases, const Op& op, const Implementation& implementation,
                    std::string_view name, const PlanOptions& options) {
    for (const ElementType type : op.info.types) {
        cases.push_back({fmt::format("{}/{}/{}", op.info.name, name, to_string(type)),
                         [&op, &implementation, type, name, options](const Backend& backend) {
                             test_implementation(backend, op, implementation, type, name, options);
                         }});
    }
}

} // namespace

std::vector<TestCase> portable_cases(const Hardware& hardware, const Op& op, const PlanOptions& options) {
    std::vector<TestCase> cases;
    for (const Implementation* implementation : implementations_of(op.info.name, hardware.framework)) {
        if (implementation->name == portable_implementation) {
            add_type_cases(cases, op, *implementation, options.files ? adopted_implementation : portable_implementation,
                           options);
        }
    }
    return cases;
}

std::vector<TestCase> op_cases(const Hardware& hardware) {
    const std::vector<std::string> adopted = device_choices(hardware).adopted_ops;
    std::vector<TestCase> cases;
    for (const Op* op : all_ops()) {
        const std::vector<const Implementation*> implementations =
            implementations_of(op->info.name, hardware.framework);
        if (implementations.empty()) {
            cases.push_back({op->info.name, report_unimplemented});
        }
        for (const Implementation* implementation : implementations) {
            add_type_cases(cases, *op, *implementation, implementation->name, {});
            if (implementation->name == portable_implementation && std::ranges::count(adopted, op->info.name) > 0) {
                add_type_cases(cases, *op, *implementation, adopted_implementation, {});
            }
        }
        if (!op->info.gradient_of.empty() && !implementations.empty()) {
            cases.push_back({op->info.name + "/finite_differences",
                             [=](const Backend& backend) { test_by_finite_differences(backend, *op); }});
        }
    }
    return cases;
}

} // namespace lathe::detail
