// syrk and trsm, which work on one triangle of a matrix.
#include "layouts/matrix_calls.hpp"
#include "ops.hpp"
#include "references.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_gemm.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <algorithm>
#include <bit>

namespace lathe::blas {
namespace {

using namespace authoring;

Op syrk() {
    return {
        .info = {.name = "syrk",
                 .plugin = "blas",
                 .summary = "A matrix times its own transpose, in one triangle",
                 .formula = "C = alpha * A * A' + beta * C",
                 .inputs = {{"A", "[n, k], or [k, n] with trans"}, {"C", "[n, n]; zeros when it is skipped", true}},
                 .outputs = {{"C", "The other triangle is the input's; may be the input C", false, 1}},
                 .attributes = {{"alpha", "Multiplies the product", 1.0},
                                {"beta", "Multiplies C", 1.0},
                                {"uplo", "The triangle that is computed: lower or upper", "L", {"L", "U"}},
                                switch_attribute("trans", "1 for A' * A")},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"n", 512}, {"k", 256}}, {"[n, k]"}}},
        .shape_rule =
            [](const OpCall& call) {
                return std::vector{TensorSpec{call.type(), Shape(2, syrk_call(call).n)}};
            },
        .reference = syrk_reference,
        .flops =
            [](const OpCall& call) {
                return static_cast<double>(syrk_call(call).n + 1) * static_cast<double>(call.input(0).size());
            },
        .cases = {{{Shape{7, 93}}},
                  {{Shape{193, 33}, Shape{193, 193}}, {{"alpha", 0.5}, {"beta", -2.0}}},
                  {{Shape{33, 193}, Shape{193, 193}}, {{"trans", yes}, {"uplo", "U"}, {"beta", 0.25}}},
                  {{Shape{4097, 5}}, {{"trans", yes}}},
                  {{Shape{93, 1}}, {{"uplo", "U"}}},
                  {{Shape{7, 5}, Shape{7, 7}}, {{"beta", 0.0}}, 1, {{1, special_values()}}},
                  {{Shape{7, 0}, Shape{7, 7}}, {{"beta", 3.0}}},
                  {{Shape{0, 5}}}},
    };
}

Op trsm() {
    Op op{
        .info = {.name = "trsm",
                 .plugin = "blas",
                 .summary = "Solves a triangular system for many right-hand sides",
                 .formula = "A * X = alpha * B",
                 .inputs = {{.name = "A",
                             .help = "[m, m], or [n, n] on the right; only one triangle is read",
                             .domain = Domain::dominant},
                            {"B", "[m, n]"}},
                 .outputs = {{"X", "[m, n]; may be B", false, 1}},
                 .attributes = {{"alpha", "Multiplies B", 1.0},
                                {"side", "Where A stands: R solves X * A = alpha * B", "L", {"L", "R"}},
                                {"uplo", "The triangle of A: lower or upper", "L", {"L", "U"}},
                                switch_attribute("transA", "1 to transpose A first"),
                                {"diag", "U takes the diagonal to be ones, and does not read it", "N", {"N", "U"}}},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"m", 256}, {"n", 256}}, {"[m, m]", "[m, n]"}}},
        .shape_rule =
            [](const OpCall& call) {
                static_cast<void>(trsm_call(call));
                return std::vector{call.input(1)};
            },
        .reference = trsm_reference,
        .flops =
            [](const OpCall& call) {
                return static_cast<double>(trsm_call(call).order()) * static_cast<double>(call.input(1).size());
            },
        .cases = {{{Shape{7, 7}, Shape{7, 93}}},
                  {{Shape{1, 1}, Shape{1, 4097}}},
                  {{Shape{257, 257}, Shape{257, 1}}},
                  {{Shape{7, 7}, Shape{7, 0}}}},
    };
    for (unsigned form = 0; form < 16; ++form) {
        const auto has = [form](unsigned bit) { return (form >> bit & 1U) != 0; };
        op.cases.push_back({{Shape{93, 93}, has(0) ? Shape{70, 93} : Shape{93, 70}},
                            {{"side", has(0) ? "R" : "L"},
                             {"uplo", has(1) ? "U" : "L"},
                             {"transA", std::int64_t{has(2) ? 1 : 0}},
                             {"diag", has(3) ? "U" : "N"},
                             {"alpha", -1.5}}});
    }
    return op;
}

std::unique_ptr<Plan> plan_syrk(const Backend& backend, const OpCall& call) {
    const RankUpdate update = syrk_call(call);
    const GemmSize size{update.n, update.n, update.k};
    return plan_from([=, gemm = PortableGemm(backend, call.type(), size)](const Queue& queue, Buffers inputs,
                                                                          Buffers outputs) mutable {
        const std::size_t along_n = update.transposed ? 1 : update.k;
        const std::size_t along_k = update.transposed ? update.n : 1;
        const Matrices a{inputs[0], 0, along_n, along_k};
        const Matrices c{outputs[0], 0, update.n, 1};
        // A product over nothing copies C, or writes zeros.
        if (inputs[1] != outputs[0]) {
            gemm.launch(queue, {size.m, size.n, 0}, 1, a, a, inputs[1] != nullptr ? 1 : 0, {inputs[1], 0, update.n, 1},
                        c);
        }
        gemm.launch(queue, size, update.alpha, a, {inputs[0], 0, along_k, along_n}, update.beta, c, c,
                    update.lower ? Triangle::lower : Triangle::upper);
    });
}

/// Every form is solved as T * X = B from the left, by reading A and X with other strides.
class PortableSolve final : public Plan {
public:
    PortableSolve(const Backend& backend, const OpCall& call)
        : solve_(trsm_call(call)), sides_(solve_.left ? solve_.n : solve_.m), forward_(solve_.lower != is_flipped()),
          group_(std::min<std::size_t>(group_size_for(backend.hardware()), 64)),
          scale_(plan_packed(backend, {{call.inputs[1]}}, "vectors.cl", "scal", {solve_.alpha})),
          block_(
              real_program(backend, "trsm.cl", call.type(), {{"GROUP", std::to_string(group_)}}).kernel("trsm_block")),
          gemm_(backend, call.type(), {solve_.order() / 4, sides_, solve_.order() / 4}) {}

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        scale_->run(queue, inputs.subspan(1), outputs);
        const std::size_t order = solve_.order();
        solve_range(queue, {inputs[0], 0, is_flipped() ? 1 : order, is_flipped() ? order : 1},
                    {outputs[0], 0, solve_.left ? solve_.n : 1, solve_.left ? 1 : solve_.n}, {0, order});
    }

private:
    static constexpr std::size_t block = 16; ///< BLOCK in the kernel.

    struct Range {
        std::size_t first;
        std::size_t count;
    };

    [[nodiscard]] bool is_flipped() const { return solve_.transposed == solve_.left; }

    static Matrices from(Matrices matrix, std::size_t row, std::size_t column) {
        matrix.first = row * matrix.row_stride + column * matrix.column_stride;
        return matrix;
    }

    void solve_range(const Queue& queue, const Matrices& t, const Matrices& x, Range range) {
        if (range.count <= block) {
            const std::size_t start = forward_ ? range.first : range.first + range.count - 1;
            const auto directed = [&](std::size_t stride) {
                return (forward_ ? 1 : -1) * static_cast<std::int64_t>(stride);
            };
            block_.launch(queue, {Items{sides_}, GroupSize{group_}},
                          {*t.buffer, from(t, start, start).first, directed(t.row_stride), directed(t.column_stride),
                           *x.buffer, from(x, start, 0).first, directed(x.row_stride), x.column_stride, range.count,
                           sides_, solve_.unit_diagonal ? 1 : 0});
            return;
        }
        const std::size_t half = std::bit_floor(range.count - 1);
        Range earlier{range.first, half};
        Range later{range.first + half, range.count - half};
        if (!forward_) {
            std::swap(earlier, later);
        }
        solve_range(queue, t, x, earlier);
        const Matrices rest = from(x, later.first, 0);
        gemm_.launch(queue, {later.count, sides_, earlier.count}, -1, from(t, later.first, earlier.first),
                     from(x, earlier.first, 0), 1, rest, rest);
        solve_range(queue, t, x, later);
    }

    Solve solve_;
    std::size_t sides_;
    bool forward_; ///< Whether T is a lower triangle.
    std::size_t group_;
    std::unique_ptr<Plan> scale_;
    Kernel block_;
    PortableGemm gemm_;
};

} // namespace

void describe_triangles(Contribution& contribution) {
    contribution.ops.insert(contribution.ops.end(), {syrk(), trsm()});
    add_portable(contribution, "syrk", refuses_missing_f64, plan_syrk);
    add_portable(contribution, "trsm", refuses_missing_f64, make_plan<PortableSolve>);
}

} // namespace lathe::blas
