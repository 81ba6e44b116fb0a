// gemv, gbmv and ger. The portable gemv is a reduction: see reductions.cpp.
#include "layouts/matrix_calls.hpp"
#include "ops.hpp"
#include "references.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>
#include <lathe/authoring/workloads.hpp>

#include <algorithm>
#include <bit>
#include <limits>

namespace lathe::blas {
namespace {

using namespace authoring;

Op gemv() {
    return {
        .info = {.name = "gemv",
                 .plugin = "blas",
                 .summary = "A matrix times a vector, with an optional addend",
                 .formula = "y = alpha * A * x + beta * y",
                 .inputs = {{"A", "[m, n]"},
                            {"x", "[n], or [m] with trans"},
                            {"y", "[m], or [n] with trans; not read when beta is 0", true}},
                 .outputs = {{"y", "May be the input y", false, 2}},
                 .attributes = {{"alpha", "Multiplies the product", 1.0},
                                {"beta", "Multiplies y", 1.0},
                                switch_attribute("trans", "1 to transpose A first")},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"m", 1024}, {"n", 1024}}, {"[m, n]", "[n]", "[m]"}}},
        .shape_rule =
            [](const OpCall& call) {
                return std::vector{TensorSpec{call.type(), {gemv_call(call).outputs()}}};
            },
        .reference = gemv_reference,
        .flops = flops_per_element(2),
        .cases = {{{Shape{7, 93}, Shape{93}}},
                  {{Shape{257, 93}, Shape{93}, Shape{257}}, {{"alpha", 0.5}, {"beta", -2.0}}},
                  {{Shape{257, 93}, Shape{257}, Shape{93}}, {{"trans", yes}, {"alpha", -1.5}, {"beta", 0.25}}},
                  {{Shape{3, 40'009}, Shape{40'009}, Shape{3}}},
                  {{Shape{40'009, 3}, Shape{40'009}, Shape{3}}, {{"trans", yes}}},
                  {{Shape{70'001, 3}, Shape{3}}},
                  {{Shape{93, 1}, Shape{1}}},
                  {{Shape{1, 93}, Shape{1}}, {{"trans", yes}}},
                  {{Shape{7, 5}, Shape{5}, Shape{7}}, {{"beta", 0.0}}, 1, {{2, special_values()}}},
                  {{Shape{7, 0}, Shape{0}, Shape{7}}, {{"beta", 3.0}}},
                  {{Shape{0, 5}, Shape{0}}, {{"trans", yes}}},
                  {{Shape{0, 5}, Shape{5}}}},
        .workloads =
            [](std::size_t elements) {
                const std::size_t side = square_side(elements);
                const std::vector<std::optional<Shape>> inputs{Shape{side, side}, Shape{side}};
                return std::vector<OpCase>{{inputs}, {inputs, {{"trans", yes}}}};
            },
    };
}

Op gbmv() {
    const auto band = [](std::int64_t below, std::int64_t above, Attributes more = {}) {
        more.insert({{"kl", below}, {"ku", above}});
        return more;
    };
    Op op = gemv();
    op.info.name = "gbmv";
    op.info.summary = "A band matrix times a vector, with an optional addend";
    op.info.inputs[0].help = "[m, kl + ku + 1]: the element in row i and column j is A[i, kl + j - i]";
    op.info.attributes.insert(
        op.info.attributes.end(),
        {{"kl", "Diagonals below the main one", std::int64_t{0}},
         {"ku", "Diagonals above it", std::int64_t{0}},
         {"n", "The matrix's columns; 0 takes them from x or y, or else from m", std::int64_t{0}}});
    op.info.example = {{{"m", 100'000}}, {"[m, 6]", "[m]", "[m]"}, band(2, 3)};
    op.shape_rule = [](const OpCall& call) {
        return std::vector{TensorSpec{call.type(), {gbmv_call(call).outputs()}}};
    };
    op.reference = gbmv_reference;
    op.workloads = nullptr;
    op.cases = {
        {{Shape{93, 6}, Shape{93}}, band(2, 3)},
        {{Shape{93, 6}, Shape{33}, Shape{93}}, band(4, 1, {{"alpha", 0.5}, {"beta", -2.0}})},
        {{Shape{33, 6}, Shape{33}, Shape{93}}, band(1, 4, {{"trans", yes}, {"beta", 0.25}})},
        {{Shape{93, 6}, Shape{93}}, band(5, 0, {{"trans", yes}, {"n", std::int64_t{33}}})},
        {{Shape{257, 701}, Shape{1031}}, band(93, 607)},
        {{Shape{70'001, 1}, Shape{70'001}}},
        {{Shape{1, 1}, Shape{1}, Shape{1}}, {{"beta", 0.0}}, 1, {{2, {std::numeric_limits<double>::quiet_NaN()}}}},
        {{Shape{7, 3}, Shape{0}, Shape{7}}, band(1, 1, {{"beta", 3.0}})},
        {{Shape{0, 1}, Shape{0}}}};
    return op;
}

std::vector<TensorSpec> outer_shape(const OpCall& call) {
    const Shape shape{shape_of_rank(call, 0, "x", 1)[0], shape_of_rank(call, 1, "y", 1)[0]};
    require_shape(call, 2, "A", shape);
    return {{call.type(), shape}};
}

Op ger() {
    return {
        .info = {.name = "ger",
                 .plugin = "blas",
                 .summary = "Adds the outer product of two vectors to a matrix",
                 .formula = "A[i, j] = alpha * x[i] * y[j] + A[i, j]",
                 .inputs = {{"x", "[m]"}, {"y", "[n]"}, {"A", "[m, n]; zeros when it is skipped", true}},
                 .outputs = {{"A", "May be the input A", false, 2}},
                 .attributes = {{"alpha", "Multiplies the product", 1.0}},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"m", 1024}, {"n", 1024}}, {"[m]", "[n]", "[m, n]"}}},
        .shape_rule = outer_shape,
        .reference = ger_reference,
        .flops = [](const OpCall& call) { return 2 * static_cast<double>(call.outputs[0].size()); },
        .cases = {{{Shape{7}, Shape{93}}},
                  {{Shape{257}, Shape{193}, Shape{257, 193}}, {{"alpha", -1.5}}},
                  {{Shape{70'001}, Shape{1}, Shape{70'001, 1}}},
                  {{Shape{1}, Shape{70'001}}},
                  {{Shape{7}, Shape{7}}, {}, 1, {{0, special_values()}, {1, special_values()}}},
                  {{Shape{7}, Shape{0}}}},
    };
}

std::unique_ptr<Plan> plan_gbmv(const Backend& backend, const OpCall& call) {
    const MatrixVector product = gbmv_call(call);
    const std::size_t group = group_size_for(backend.hardware());
    const std::size_t lanes = std::min(std::bit_ceil(divide_up(product.band_width(), 8)), group);
    return plan_from([=, kernel = real_program(backend, "gbmv.cl", call.type()).kernel("gbmv")](
                         const Queue& queue, Buffers inputs, Buffers outputs) mutable {
        kernel.launch(queue, {Items{product.outputs() * lanes}, GroupSize{group}},
                      {*inputs[0], *inputs[1], *inputs[product.beta != 0 ? 2 : 0], *outputs[0], product.alpha,
                       product.beta, product.outputs(), product.inputs(), product.below, product.above,
                       product.transposed ? 1 : 0, lanes});
    });
}

std::unique_ptr<Plan> plan_ger(const Backend& backend, const OpCall& call) {
    const Program program = portable_program(backend, "ger.cl", {{"REAL", real_type_name(call.type())}});
    return plan_from(
        [call, kernel = program.kernel("ger")](const Queue& queue, Buffers inputs, Buffers outputs) mutable {
            const TensorSpec& matrix = call.outputs[0];
            kernel.launch(queue, pack_geometry(queue.hardware(), matrix),
                          {*inputs[0], *inputs[1], *inputs[call.has(2) ? 2 : 0], *outputs[0],
                           call.attribute<double>("alpha"), matrix.size(), matrix.shape[1], call.has(2) ? 1 : 0});
        });
}

} // namespace

void describe_matrix_vector(Contribution& contribution) {
    contribution.ops.insert(contribution.ops.end(), {gemv(), gbmv(), ger()});
    add_portable(contribution, "gbmv", refuses_missing_f64, plan_gbmv);
    add_portable(contribution, "ger", refuses_missing_f64, plan_ger);
}

} // namespace lathe::blas
