// A plugin that adds one op, with a loop for the CPU and a kernel for OpenCL and CUDA.
#include <lathe/authoring/native_loops.hpp>
#include <lathe/authoring/portable_kernels.hpp>

namespace {

using namespace lathe;
using namespace lathe::authoring;

Op description() {
    return {.info = {.name = "leaky_relu",
                     .plugin = "example",
                     .summary = "Shrinks what is negative",
                     .formula = "Y = alpha * X where X < 0, and X elsewhere",
                     .inputs = {{"X", "Any shape"}},
                     .outputs = {{.name = "Y", .help = "The same shape; may be X", .may_alias = 0}},
                     .attributes = {{"alpha", "The slope below 0", 0.01}},
                     .types = {ElementType::f32, ElementType::f64}},
            .shape_rule = [](const OpCall& call) { return std::vector{call.input(0)}; },
            .reference =
                [](const OpCall& call, const ReferenceInputs& inputs) {
                    const auto x = values_of(inputs, 0);
                    const auto alpha = call.attribute<double>("alpha");
                    return std::vector{
                        tabulate(call.input(0).shape, [&](std::size_t i) { return x[i] < 0 ? alpha * x[i] : x[i]; })};
                },
            .flops = flops_per_element(1),
            .cases = {{{Shape{37, 93}}}, {{Shape{100'003}}, {{"alpha", 0.25}}}, {{Shape{0}}}}};
}

std::unique_ptr<Plan> plan_kernel(const Backend& backend, const OpCall& call) {
    return plan_from([kernel = real_program(backend, KERNEL_FILE, call.type()).kernel("leaky_relu"),
                      group = group_size_for(backend.hardware()), size = call.input(0).size(),
                      alpha = call.attribute<double>("alpha")](const Queue& queue, Buffers in, Buffers out) mutable {
        kernel.launch(queue, {Items{size}, GroupSize{group}}, {*in[0], *out[0], alpha, size});
    });
}

void contribute(Contribution& contribution) {
    contribution.ops.push_back(description());
    add_portable(contribution, "leaky_relu", refuses_missing_f64, plan_kernel);
    add_native(contribution, "leaky_relu", []<typename T>(T, const OpCall& call) {
        return plan_from([size = call.input(0).size(), alpha = static_cast<T>(call.attribute<double>("alpha"))](
                             const Queue&, Buffers in, Buffers out) {
            for_each_element(size, [=, x = elements<T>(in[0]), y = elements<T>(out[0])](std::size_t i) {
                y[i] = x[i] < 0 ? alpha * x[i] : x[i];
            });
        });
    });
}

} // namespace

LATHE_MODULE(contribute)
