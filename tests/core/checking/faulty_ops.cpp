// A plugin with one op, `negate`, and an implementation for each mistake that the conformance suite must catch.
#include <lathe/compute/module.hpp>

#include <algorithm>

namespace lathe {
namespace {

using Loop = void (*)(float* x, float* y, std::size_t size, int earlier_runs);

class LoopPlan final : public Plan {
public:
    explicit LoopPlan(Loop loop) : loop_(loop) {}

    void run(const Queue& /*queue*/, std::span<const Buffer* const> inputs,
             std::span<const Buffer* const> outputs) override {
        loop_(static_cast<float*>(inputs[0]->handle()), static_cast<float*>(outputs[0]->handle()),
              outputs[0]->bytes() / sizeof(float), runs_++);
    }

private:
    Loop loop_;
    int runs_ = 0;
};

void negate(float* x, float* y, std::size_t size) {
    std::transform(x, x + size, y, std::negate());
}

std::vector<HostTensor> reference(const OpCall& /*call*/, const ReferenceInputs& inputs) {
    const auto x = inputs[0]->values<double>();
    return {HostTensor::build<double>(inputs[0]->shape(), [&](std::span<double> y) {
        std::transform(x.begin(), x.end(), y.begin(), std::negate());
    })};
}

void contribute(Contribution& contribution) {
    contribution.ops.push_back({.info = {.name = "negate",
                                         .plugin = "faulty",
                                         .inputs = {{"x"}},
                                         .outputs = {{.name = "y", .may_alias = 0}},
                                         .types = {ElementType::f32, ElementType::f64}},
                                .shape_rule = [](const OpCall& call) { return std::vector{call.input(0)}; },
                                .reference = reference,
                                .flops = [](const OpCall&) { return 0.0; },
                                .cases = {{{Shape{93}}}}});
    const auto add = [&](const char* name, Loop loop) {
        const auto refusal = [](const Hardware&, const OpCall& call) {
            return call.type() == ElementType::f32 ? std::nullopt : std::optional<std::string>("only f32");
        };
        contribution.implementations.push_back(
            {"negate", name, "native", 0, refusal,
             [=](const Backend&, const OpCall&) { return std::make_unique<LoopPlan>(loop); }});
    };
    add("right", [](float* x, float* y, std::size_t size, int) { negate(x, y, size); });
    add("wrong", [](float* x, float* y, std::size_t size, int) { std::copy_n(x, size, y); });
    add("short", [](float* x, float* y, std::size_t size, int) { negate(x, y, size - 1); });
    add("long", [](float* x, float* y, std::size_t size, int) { negate(x, y, size + 1); });
    add("once",
        [](float* x, float* y, std::size_t size, int earlier_runs) { negate(x, y, earlier_runs == 0 ? size : 0); });
    add("spoils_input", [](float* x, float* y, std::size_t size, int) {
        negate(x, y, size);
        x[0] = 0;
    });
    add("not_in_place", [](float* x, float* y, std::size_t size, int) {
        std::fill_n(y, size, 0.0F);
        negate(x, y, size);
    });
}

} // namespace
} // namespace lathe

LATHE_MODULE(lathe::contribute)
