// add, sub, mul and div.
#include "layouts/broadcasting.hpp"
#include "ops.hpp"
#include "references.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>

namespace lathe::blas {
namespace {

using namespace authoring;

std::unique_ptr<Plan> plan_arithmetic(const Backend& backend, const OpCall& call, const std::string& name) {
    static_assert(sizeof(BroadcastAxis) == 3 * sizeof(std::uint64_t), "the kernel reads an axis as three ulongs");
    const Broadcasting layout(call);
    const Program program = portable_program(backend, "arithmetic.cl", {{"REAL", real_type_name(call.type())}});
    return plan_from([layout, axes = uploaded(backend, layout.outer), kernel = program.kernel("broadcast_" + name)](
                         const Queue& queue, Buffers inputs, Buffers outputs) mutable {
        kernel.launch(queue, pack_geometry(queue.hardware(), layout.output),
                      {*inputs[0], *inputs[1], *outputs[0], layout.output.size(), layout.row.extent,
                       layout.row.a_stride, layout.row.b_stride, axes, layout.outer.size()});
    });
}

template <typename Operator>
void add_arithmetic(Contribution& contribution, const std::string& name, const std::string& verb,
                    const std::string& sign) {
    contribution.ops.push_back({
        .info = {.name = name,
                 .plugin = "blas",
                 .summary = verb + " element by element, with NumPy's broadcasting",
                 .formula = "C = A " + sign + " B",
                 .inputs = {{"A", "Any shape"},
                            {.name = "B",
                             .help = "A shape that broadcasts with it",
                             .domain = name == "div" ? Domain::positive : Domain::any}},
                 .outputs = {{"C", "The broadcast shape; may be A", false, 0}},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"m", 1024}, {"n", 1024}}, {"[m, n]", "[n]"}}},
        .shape_rule = [](const OpCall& call) { return std::vector{Broadcasting(call).output}; },
        .reference =
            [](const OpCall& call, const ReferenceInputs& inputs) {
                const Shape& shape = call.outputs[0].shape;
                const ReferenceInputs wide{stretched(inputs[0].value(), shape), stretched(inputs[1].value(), shape)};
                return std::vector{tabulate(shape, [a = values_of(wide, 0), b = values_of(wide, 1)](std::size_t i) {
                    return Operator()(a[i], b[i]);
                })};
            },
        .flops = [](const OpCall& call) { return static_cast<double>(call.outputs[0].size()); },
        .cases = {{{Shape{7, 93}, Shape{7, 93}}},
                  {{Shape{300'007}, Shape{}}},
                  {{Shape{1}, Shape{4097}}},
                  {{Shape{93, 1024}, Shape{1024}}},
                  {{Shape{20'011, 3}, Shape{20'011, 1}}},
                  {{Shape{93, 1}, Shape{1, 33}}},
                  {{Shape{2, 1, 5, 1, 7, 9}, Shape{3, 1, 4, 7, 9}}},
                  {{Shape{}, Shape{}}},
                  {{Shape{3, 0}, Shape{3, 1}}},
                  {{Shape{7, 1}, Shape{7}}, {}, 1, {{0, special_values()}, {1, special_values()}}}},
    });
    add_portable(contribution, name, refuses_missing_f64,
                 [name](const Backend& backend, const OpCall& call) { return plan_arithmetic(backend, call, name); });
}

} // namespace

void describe_arithmetic(Contribution& contribution) {
    add_arithmetic<std::plus<>>(contribution, "add", "Adds", "+");
    add_arithmetic<std::minus<>>(contribution, "sub", "Subtracts", "-");
    add_arithmetic<std::multiplies<>>(contribution, "mul", "Multiplies", "*");
    add_arithmetic<std::divides<>>(contribution, "div", "Divides", "/");
}

} // namespace lathe::blas
