#include "op_plan.hpp"

#include "module_loader.hpp"
#include "op_choices.hpp"
#include "probe.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/profiler/recorder.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <mutex>

namespace lathe {
namespace {

const Implementation& choose(const Hardware& hardware, const Op& op, const OpCall& call, std::string_view pinned) {
    std::vector<std::string> names;
    std::vector<std::string> reasons;
    for (const Implementation* candidate : implementations_of(op.info.name, hardware.framework)) {
        names.push_back(candidate->name);
        if (!pinned.empty() && candidate->name != pinned) {
            continue;
        }
        const auto refusal = candidate->refuses(hardware, call);
        if (!refusal) {
            return *candidate;
        }
        reasons.push_back(candidate->name + ": " + *refusal);
    }
    if (reasons.empty()) {
        reasons.push_back(
            pinned.empty() ? "it has no implementation there"
                           : fmt::format("it has no implementation '{}' there{}", pinned, suggestion(pinned, names)));
    }
    for (const ModuleFailure& failure : plugin_failures()) {
        if (failure.file.ends_with("." + hardware.framework + ".so")) {
            reasons.push_back(fmt::format("{} did not load: {}", failure.file, failure.reason));
        }
    }
    throw Error(ErrorCategory::device,
                fmt::format("{} cannot run on {}: {}", op.info.name, hardware.id(), fmt::join(reasons, "; ")));
}

/// Whether an implementation can run a call.
bool takes(const Hardware& hardware, const Op& op, const OpCall& call, std::string_view name) {
    return std::ranges::any_of(implementations_of(op.info.name, hardware.framework), [&](const Implementation* found) {
        return found->name == name && !found->refuses(hardware, call);
    });
}

/// The implementation that a call asks for, by itself or through what is stored. Empty when the priorities decide.
std::string wanted_implementation(const Hardware& hardware, const Op& op, const OpCall& call, std::string_view pinned,
                                  const StoredChoices& stored) {
    if (pinned == adopted_implementation && !stored.adopted) {
        throw Error(ErrorCategory::device,
                    fmt::format("{} cannot run on {}: {}", op.info.name, hardware.id(),
                                stored.problems.empty() ? "no kernels were adopted for it there" : stored.problems[0]));
    }
    if (!pinned.empty()) {
        return std::string(pinned);
    }
    if (stored.adopted && takes(hardware, op, call, portable_implementation)) {
        return std::string(adopted_implementation);
    }
    const auto found = std::ranges::find_if(
        stored.choices, [&](const OpChoice& choice) { return takes(hardware, op, call, choice.implementation); });
    return found != stored.choices.end() ? found->implementation : "";
}

OpCall bind_tensors(const Op& op, const OpInputs& inputs, const Attributes& attributes, std::vector<bool> asked) {
    std::vector<std::optional<TensorSpec>> specs;
    for (const SharedTensor* input : inputs) {
        specs.push_back(input != nullptr ? std::optional(input->spec()) : std::nullopt);
    }
    const auto read = [&](std::size_t index) {
        return index < inputs.size() && inputs[index] != nullptr ? std::optional(inputs[index]->snapshot())
                                                                 : std::nullopt;
    };
    return op.bind(std::move(specs), op.with_settings(attributes, read), std::move(asked));
}

void require_fit(const Op& op, const OpCall& call, const OpInputs& inputs, const OpOutputs& outputs) {
    const auto refuse = [&](const std::string& why) { throw Error(ErrorCategory::plugin, op.info.name + ": " + why); };
    if (inputs.size() > call.inputs.size() || outputs.size() > call.outputs.size()) {
        refuse(fmt::format("it has {} inputs and {} outputs, but got {} and {}", call.inputs.size(),
                           call.outputs.size(), inputs.size(), outputs.size()));
    }
    const auto compare = [&](const Operand& operand, const TensorSpec* planned, const SharedTensor* given) {
        if ((planned == nullptr) != (given == nullptr) || (given != nullptr && given->spec() != *planned)) {
            refuse(fmt::format("{} must be {}, but is {}", operand.name,
                               planned != nullptr ? to_string(*planned) : "left out",
                               given != nullptr ? to_string(given->spec()) : "missing"));
        }
    };
    for (std::size_t index = 0; index < call.inputs.size(); ++index) {
        if (!op.info.inputs[index].setting) {
            compare(op.info.inputs[index], call.inputs[index] ? &*call.inputs[index] : nullptr,
                    index < inputs.size() ? inputs[index] : nullptr);
        }
    }
    for (std::size_t index = 0; index < call.outputs.size(); ++index) {
        const SharedTensor* const output = index < outputs.size() ? outputs[index] : nullptr;
        compare(op.info.outputs[index], call.asked[index] ? &call.outputs[index] : nullptr, output);
        if (output != nullptr && std::count(outputs.begin(), outputs.end(), output) > 1) {
            refuse("one tensor is given for two outputs");
        }
    }
}

/// A device's most recent plans, the latest first.
class PlanCache {
public:
    template <typename Use>
    static void with_plan(const Backend& backend, const Op& op, OpCall call, Use&& use) {
        auto& cache = backend.device().attachment<PlanCache>([] { return std::make_shared<PlanCache>(); });
        const std::scoped_lock lock(cache.mutex_);
        auto& plans = cache.plans_;
        const auto found = std::find_if(plans.begin(), plans.end(),
                                        [&](const OpPlan& plan) { return &plan.op() == &op && plan.call() == call; });
        if (found != plans.end()) {
            plans.splice(plans.begin(), plans, found);
        } else {
            plans.emplace_front(backend, op, std::move(call));
        }
        use(plans.front());
        if (plans.size() > capacity) {
            plans.pop_back();
        }
    }

private:
    static constexpr std::size_t capacity = 32;
    std::recursive_mutex mutex_;
    std::list<OpPlan> plans_;
};

} // namespace

std::vector<const Implementation*> implementations_of(std::string_view op, const std::string& framework) {
    std::vector<const Implementation*> found;
    for (const detail::LoadedModule* module : detail::load_plugins(framework)) {
        for (const Implementation& implementation : module->contribution.implementations) {
            if (implementation.op == op && implementation.framework == framework) {
                found.push_back(&implementation);
            }
        }
    }
    std::stable_sort(found.begin(), found.end(),
                     [](const auto* a, const auto* b) { return a->priority > b->priority; });
    return found;
}

OpPlan::OpPlan(Backend backend, const Op& op, OpCall call, std::string_view implementation, const PlanOptions& options)
    : backend_(std::move(backend)), op_(&op), call_(std::move(call)) {
    const Hardware& hardware = backend_.hardware();
    StoredChoices stored = stored_choices(hardware, op, call_);
    stored.adopted = options.files ? options.files : stored.adopted;
    const std::string wanted = wanted_implementation(hardware, op, call_, implementation, stored);
    const bool is_adopted = wanted == adopted_implementation;
    const Implementation& chosen = choose(hardware, op, call_, is_adopted ? portable_implementation : wanted);
    implementation_ = is_adopted ? wanted : chosen.name;
    warnings_ = std::move(stored.problems);

    // A copy was edited under the original's knobs, so it keeps them until it has been tuned itself.
    const auto tuned = std::ranges::find_if(stored.choices, [&](const OpChoice& choice) {
        return choice.implementation == implementation_ || choice.implementation == chosen.name;
    });
    const Knobs preferred = tuned != stored.choices.end() ? tuned->knobs : Knobs{};
    detail::Planning planning(options.knobs, preferred, is_adopted ? stored.adopted.get() : nullptr);
    for (std::size_t index = 0; index < call_.outputs.size() && !plan_; ++index) {
        if (call_.wants(index)) {
            backend_.device().driver().activate();
            plan_ = chosen.plan(backend_, call_);
        }
    }
    knobs_ = planning.offered();
}

void OpPlan::enqueue(const Queue& queue, Buffers inputs, Buffers outputs) {
    if (plan_) {
        backend_.device().driver().activate();
        plan_->run(queue, inputs, outputs);
    }
}

void OpPlan::run(const OpInputs& inputs, const OpOutputs& outputs) {
    require_fit(*op_, call_, inputs, outputs);
    const Queue queue = backend_.queue();
    const std::string& name = op_->info.name;
    std::vector<TensorGuard> guards;
    std::vector<const Buffer*> input_buffers(call_.inputs.size());
    std::vector<const Buffer*> output_buffers(call_.outputs.size());
    std::list<std::pair<Buffer, const Buffer*>> detours; // A temporary, and the output that it is copied to.

    for (std::size_t index = 0; index < inputs.size(); ++index) {
        if (call_.has(index) && std::count(outputs.begin(), outputs.end(), inputs[index]) == 0) {
            input_buffers[index] = &guards.emplace_back(inputs[index]->read(queue, name)).buffer();
        }
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
        if (outputs[index] == nullptr) {
            continue;
        }
        const bool is_input = std::count(inputs.begin(), inputs.end(), outputs[index]) > 0;
        const Access access = is_input ? Access::read_write : Access::write_only;
        const Buffer& buffer = guards.emplace_back(outputs[index]->acquire(queue, access, name)).buffer();
        bool clashes = false;
        for (std::size_t input = 0; input < inputs.size(); ++input) {
            if (inputs[input] == outputs[index] && call_.has(input)) {
                input_buffers[input] = &buffer;
                clashes = clashes || op_->info.outputs[index].may_alias != input;
            }
        }
        if (call_.wants(index)) {
            output_buffers[index] =
                clashes ? &detours.emplace_back(backend_.device().allocate(buffer.bytes()), &buffer).first : &buffer;
        }
    }

    const Device& device = backend_.device();
    detail::follow(device);
    const Span span(Activity::op, name, device.id(), 0, implementation_,
                    device.is_host() ? Track::compute : Track::host);
    // OpenCL tells nothing of the kernels that a library enqueues, so a recording gets a marker on either side.
    const auto mark = [&] {
        if (Recorder::active() && device.hardware().framework == "opencl") {
            queue.barrier();
        }
    };
    mark();
    enqueue(queue, input_buffers, output_buffers);
    mark();
    for (const auto& [temporary, output] : detours) {
        queue.copy(temporary, *output);
    }
}

void run_op(const Backend& backend, std::string_view name, const OpInputs& inputs, const OpOutputs& outputs,
            const Attributes& attributes) {
    const Op& op = find_op(name);
    std::vector<bool> asked(std::max<std::size_t>(outputs.size(), 1));
    std::transform(outputs.begin(), outputs.end(), asked.begin(), [](const auto* output) { return output != nullptr; });
    PlanCache::with_plan(backend, op, bind_tensors(op, inputs, attributes, std::move(asked)),
                         [&](OpPlan& plan) { plan.run(inputs, outputs); });
}

std::vector<SharedTensor> run_op(const Backend& backend, std::string_view name, const OpInputs& inputs,
                                 const Attributes& attributes, const std::vector<bool>& asked) {
    const Op& op = find_op(name);
    OpCall call = bind_tensors(op, inputs, attributes, asked);
    std::vector<SharedTensor> results(call.outputs.begin(), call.outputs.end());
    OpOutputs outputs;
    for (SharedTensor& result : results) {
        outputs.push_back(call.asked[outputs.size()] ? &result : nullptr);
    }
    PlanCache::with_plan(backend, op, std::move(call), [&](OpPlan& plan) { plan.run(inputs, outputs); });
    return results;
}

std::vector<OpSupport> op_support(const Hardware& hardware) {
    std::vector<OpSupport> table;
    for (const Op* op : all_ops()) {
        for (const Implementation* implementation : implementations_of(op->info.name, hardware.framework)) {
            OpSupport row{op->info.name, hardware.id(), implementation->name, {}};
            std::copy_if(op->info.types.begin(), op->info.types.end(), std::back_inserter(row.types),
                         [&](ElementType type) {
                             return op->cases.empty() || std::ranges::any_of(op->cases, [&](const OpCase& sample) {
                                        return !implementation->refuses(hardware, op->bind_case(sample, type));
                                    });
                         });
            table.push_back(std::move(row));
        }
    }
    return table;
}

} // namespace lathe
