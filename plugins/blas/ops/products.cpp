#include "layouts/product.hpp"
#include "ops.hpp"
#include "references.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_gemm.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>
#include <lathe/authoring/workloads.hpp>

namespace lathe::blas {
namespace {

using namespace authoring;

/// A large product, a small one, and a few rows through a layer.
std::vector<OpCase> product_workloads(std::size_t elements) {
    const Shape square(2, square_side(elements / 8));
    return {{{square, square}}, {{Shape{256, 256}, Shape{256, 256}}}, {{Shape{16, square[0]}, square}}};
}

Op gemm() {
    constexpr std::nullopt_t none = std::nullopt;
    return {
        .info = {.name = "gemm",
                 .plugin = "blas",
                 .summary = "General matrix product, with an optional addend",
                 .formula = "Y = alpha * A * B + beta * C",
                 .inputs = {{"A", "[m, k], or [k, m] with transA"},
                            {"B", "[k, n], or [n, k] with transB"},
                            {"C", "Broadcast to [m, n]; not read when beta is 0", true}},
                 .outputs = {{"Y", "[m, n]; may be C", false, 2}},
                 .attributes = {{"alpha", "Multiplies the product", 1.0},
                                {"beta", "Multiplies C", 1.0},
                                switch_attribute("transA", "1 to transpose A first"),
                                switch_attribute("transB", "1 to transpose B first"),
                                allow_tf32()},
                 .types = {ElementType::f32, ElementType::f64, ElementType::f16, ElementType::bf16},
                 .example = {{{"m", 512}, {"n", 512}, {"k", 512}}, {"[m, k]", "[k, n]", "[n]"}}},
        .shape_rule = [](const OpCall& call) { return std::vector{gemm_product(call).output}; },
        .reference = gemm_reference,
        .flops = [](const OpCall& call) { return gemm_product(call).flops(); },
        .cases = {{{Shape{7, 93}, Shape{93, 33}, none}},
                  {{Shape{93, 7}, Shape{93, 33}, Shape{7, 33}}, {{"transA", yes}, {"alpha", 0.5}, {"beta", -2.0}}},
                  {{Shape{7, 93}, Shape{33, 93}, Shape{33}}, {{"transB", yes}, {"beta", 0.25}}},
                  {{Shape{93, 7}, Shape{33, 93}, Shape{7, 1}}, {{"transA", yes}, {"transB", yes}}},
                  {{Shape{7, 5}, Shape{5, 3}, Shape{}}, {{"alpha", -1.5}}},
                  {{Shape{7, 5}, Shape{5, 3}, Shape{7, 3}}, {{"beta", 0.0}}, 1, {{2, special_values()}}},
                  {{Shape{1, 1}, Shape{1, 1}, Shape{1, 1}}},
                  {{Shape{3, 4097}, Shape{4097, 5}, none}},
                  {{Shape{257, 129}, Shape{129, 193}, Shape{257, 193}}},
                  {{Shape{256, 128}, Shape{128, 192}}, {{"allow_tf32", yes}}},
                  {{Shape{1541, 19}, Shape{1413, 19}}, {{"transB", yes}}}, // Enough for a GPU's largest tiles.
                  {{Shape{7, 0}, Shape{0, 3}, none}},
                  {{Shape{7, 0}, Shape{0, 3}, Shape{7, 3}}, {{"beta", 3.0}}},
                  {{Shape{0, 5}, Shape{5, 3}, none}}},
        .workloads = product_workloads,
    };
}

Op matmul() {
    return {
        .info = {.name = "matmul",
                 .plugin = "blas",
                 .summary = "Matrix product by NumPy's rules, batched and broadcasting",
                 .formula = "Y[..., i, j] = sum over k of A[..., i, k] * B[..., k, j]",
                 .inputs = {{"A", "[..., m, k], or a vector [k]"}, {"B", "[..., k, n], or a vector [k]"}},
                 .outputs = {{"Y", "[..., m, n], without the dimension that a vector lacks"}},
                 .attributes = {allow_tf32()},
                 .types = {ElementType::f32, ElementType::f64, ElementType::f16, ElementType::bf16},
                 .example = {{{"batch", 8}, {"m", 256}, {"n", 256}, {"k", 128}}, {"[batch, m, k]", "[batch, k, n]"}}},
        .shape_rule = [](const OpCall& call) { return std::vector{matmul_product(call).output}; },
        .reference = matmul_reference,
        .flops = [](const OpCall& call) { return matmul_product(call).flops(); },
        .cases = {{{Shape{7, 93}, Shape{93, 33}}},
                  {{Shape{93}, Shape{93}}},
                  {{Shape{93}, Shape{3, 93, 7}}},
                  {{Shape{3, 7, 93}, Shape{93}}},
                  {{Shape{2, 3, 7, 9}, Shape{2, 3, 9, 5}}},
                  {{Shape{4, 7, 9}, Shape{9, 5}}},
                  {{Shape{2, 1, 7, 9}, Shape{3, 9, 5}}},
                  {{Shape{2, 1, 3, 7, 9}, Shape{4, 1, 9, 5}}},
                  {{Shape{70'001, 2, 3}, Shape{70'001, 3, 2}}},
                  {{Shape{2, 7, 0}, Shape{2, 0, 5}}},
                  {{Shape{0, 7, 9}, Shape{9, 5}}}},
        .workloads = product_workloads,
    };
}

std::unique_ptr<Plan> plan_product(const Backend& backend, const Product& p) {
    const GemmSize size{p.m, p.n, p.k, p.run_length};
    return plan_from([=, gemm = PortableGemm(backend, p.output.type, size)](const Queue& queue, Buffers inputs,
                                                                            Buffers outputs) mutable {
        for (std::size_t run = 0; run < p.run_count(); ++run) {
            const Offsets start = p.start(run);
            gemm.launch(queue, size, p.alpha,
                        {inputs[0], start.a, p.transpose_a ? 1 : p.k, p.transpose_a ? p.m : 1, p.step.a},
                        {inputs[1], start.b, p.transpose_b ? 1 : p.n, p.transpose_b ? p.k : 1, p.step.b}, p.beta,
                        {inputs.back(), 0, p.c_row_stride, p.c_column_stride}, {outputs[0], start.y, p.n, 1, p.step.y});
        }
    });
}

} // namespace

void describe_products(Contribution& contribution) {
    contribution.ops.push_back(gemm());
    contribution.ops.push_back(matmul());
    add_portable(contribution, "gemm", refuses_missing_f64,
                 [](const Backend& backend, const OpCall& call) { return plan_product(backend, gemm_product(call)); });
    add_portable(contribution, "matmul", refuses_missing_f64, [](const Backend& backend, const OpCall& call) {
        return plan_product(backend, matmul_product(call));
    });
}

} // namespace lathe::blas
