// Short ways to write an op's plans, reference and cases.
#pragma once

#include <lathe/compute/module.hpp>

#include <limits>

namespace lathe::authoring {

using Refusal = decltype(Implementation::refusal);
using Planner = decltype(Implementation::plan);

/// The Refusal of an implementation that can run any call.
[[nodiscard]] std::optional<std::string> refuses_nothing(const Hardware& hardware, const OpCall& call);
/// The Refusal of one that computes in the call's own type.
[[nodiscard]] std::optional<std::string> refuses_missing_f64(const Hardware& hardware, const OpCall& call);

/// The priority of a vendor's library. Lathe's own kernels and loops have 0.
inline constexpr int vendor_priority = 10;

/// The Planner of a Plan that is constructed from the backend and the call.
template <typename ConcretePlan>
[[nodiscard]] std::unique_ptr<Plan> make_plan(const Backend& backend, const OpCall& call) {
    return std::make_unique<ConcretePlan>(backend, call);
}

/// A table that a plan keeps on its device.
template <typename Element>
[[nodiscard]] Buffer uploaded(const Backend& backend, const std::vector<Element>& elements) {
    Buffer buffer = backend.device().allocate(elements.size() * sizeof(Element));
    backend.queue().write(buffer, std::as_bytes(std::span(elements)));
    return buffer;
}

/// `action(queue, inputs, outputs)` is the plan's run(). It owns what it captures: kernels and workspace.
template <typename Action>
[[nodiscard]] std::unique_ptr<Plan> plan_from(Action action) {
    class ActionPlan final : public Plan {
    public:
        explicit ActionPlan(Action own) : action_(std::move(own)) {}
        void run(const Queue& queue, Buffers inputs, Buffers outputs) override { action_(queue, inputs, outputs); }

    private:
        Action action_;
    };
    return std::make_unique<ActionPlan>(std::move(action));
}

/// An f64 tensor whose element at each offset is `value(offset)`.
template <typename Value>
[[nodiscard]] HostTensor tabulate(Shape shape, const Value& value) {
    return HostTensor::build<double>(std::move(shape), [&](std::span<double> to) {
        for (std::size_t offset = 0; offset < to.size(); ++offset) {
            to[offset] = value(offset);
        }
    });
}

/// A reference's input. Empty for one that is skipped.
[[nodiscard]] inline std::span<const double> values_of(const ReferenceInputs& inputs, std::size_t index) {
    return inputs.at(index) ? inputs[index]->values<double>() : std::span<const double>();
}

/// Seven values for OpCase::values, with both infinities, both zeros and NaN among them.
[[nodiscard]] inline std::vector<double> special_values() {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return {1.5, infinity, -2, -infinity, 0, std::numeric_limits<double>::quiet_NaN(), -0.0};
}

/// Op::flops for an op that does so many for each element of its first input.
[[nodiscard]] inline auto flops_per_element(double count) {
    return [count](const OpCall& call) { return count * static_cast<double>(call.input(0).size()); };
}

} // namespace lathe::authoring
