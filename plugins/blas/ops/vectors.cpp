// axpy, scal, copy and swap.
#include "ops.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>
#include <lathe/authoring/workloads.hpp>

namespace lathe::blas {
namespace {

using namespace authoring;

/// Completes an op whose inputs and outputs all have one shape.
void add_vector_op(Contribution& contribution, OpInfo info, double flops, decltype(Op::reference) reference) {
    const std::size_t inputs = info.inputs.size();
    const bool has_alpha = !info.attributes.empty();
    info.plugin = "blas";
    info.types = {ElementType::f32, ElementType::f64};
    info.example = {{{"n", 1'000'000}}, std::vector<std::string>(inputs, "[n]")};
    Op op{.info = info,
          .shape_rule =
              [outputs = info.outputs.size()](const OpCall& call) {
                  require_shape(call, call.inputs.size() - 1, "y", call.input(0).shape);
                  return std::vector(outputs, call.input(0));
              },
          .reference = std::move(reference),
          .flops = flops_per_element(flops),
          .tolerance_factor = has_alpha ? 1.0 : 0.0,
          .shape_class = size_class,
          .workloads = vector_workloads(inputs)};
    for (const Shape& shape : {Shape{93}, Shape{}, Shape{7, 4097}, Shape{300'007}, Shape{0}, Shape{7}}) {
        op.cases.push_back(
            {std::vector<std::optional<Shape>>(inputs, shape), has_alpha ? Attributes{{"alpha", -2.5}} : Attributes{}});
    }
    op.cases.back().values[0] = special_values();
    contribution.ops.push_back(std::move(op));
    add_portable(contribution, info.name, refuses_missing_f64,
                 [name = info.name, has_alpha](const Backend& backend, const OpCall& call) {
                     return plan_packed(backend, call, "vectors.cl", name,
                                        has_alpha ? std::vector{call.attribute<double>("alpha")}
                                                  : std::vector<double>());
                 });
}

} // namespace

void describe_vectors(Contribution& contribution) {
    const Operand x{"x", "Any shape"};
    const Operand y{"y", "The shape of x"};
    const AttributeInfo alpha{"alpha", "Multiplies x", 1.0};
    add_vector_op(contribution,
                  {.name = "axpy",
                   .summary = "Adds a multiple of one tensor to another",
                   .formula = "y = alpha * x + y",
                   .inputs = {x, y},
                   .outputs = {{"y", "May be the input y", false, 1}},
                   .attributes = {alpha}},
                  2, [](const OpCall& call, const ReferenceInputs& inputs) {
                      return std::vector{
                          tabulate(call.input(0).shape,
                                   [factor = call.attribute<double>("alpha"), a = values_of(inputs, 0),
                                    b = values_of(inputs, 1)](std::size_t i) { return factor * a[i] + b[i]; })};
                  });
    add_vector_op(contribution,
                  {.name = "scal",
                   .summary = "Multiplies a tensor by a number",
                   .formula = "x = alpha * x",
                   .inputs = {x},
                   .outputs = {{"x", "May be the input", false, 0}},
                   .attributes = {alpha}},
                  1, [](const OpCall& call, const ReferenceInputs& inputs) {
                      return std::vector{tabulate(call.input(0).shape,
                                                  [factor = call.attribute<double>("alpha"),
                                                   a = values_of(inputs, 0)](std::size_t i) { return factor * a[i]; })};
                  });
    add_vector_op(contribution,
                  {.name = "copy",
                   .summary = "Copies a tensor on its device",
                   .formula = "y = x",
                   .inputs = {x},
                   .outputs = {{"y", "The shape of x", false, 0}}},
                  0, [](const OpCall&, const ReferenceInputs& inputs) { return std::vector{inputs[0].value()}; });
    add_vector_op(contribution,
                  {.name = "swap",
                   .summary = "Exchanges the elements of two tensors",
                   .formula = "x, y = y, x",
                   .inputs = {x, y},
                   .outputs = {{"x", "What y held; may be the input x", false, 0},
                               {"y", "What x held; may be the input y", false, 1}}},
                  0, [](const OpCall&, const ReferenceInputs& inputs) {
                      return std::vector{inputs[1].value(), inputs[0].value()};
                  });
}

} // namespace lathe::blas
