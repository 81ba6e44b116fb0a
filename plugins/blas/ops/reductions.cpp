// reduce_sum, reduce_mean, reduce_max, asum and dot, and the portable kernels of those and of gemv.
#include "layouts/reduction.hpp"
#include "ops.hpp"
#include "references.hpp"
#include "sum_sizes.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/workloads.hpp>

namespace lathe::blas {
namespace {

using namespace authoring;

std::vector<TensorSpec> reduced_shape(const OpCall& call) {
    const std::vector<bool> reduced = reduced_axes(call);
    TensorSpec output{call.type(), {}};
    for (std::size_t d = 0; d < reduced.size(); ++d) {
        if (!reduced[d] || call.is_on("keepdims")) {
            output.shape.push_back(reduced[d] ? 1 : call.input(0).shape[d]);
        }
    }
    return {output};
}

Op reduce(const std::string& name, const std::string& result, decltype(Op::reference) reference) {
    const auto along = [](std::vector<std::int64_t> axes, std::int64_t keep = 1) {
        return Attributes{{"axes", std::move(axes)}, {"keepdims", keep}};
    };
    return {
        .info = {.name = name,
                 .plugin = "blas",
                 .summary = "The " + result + " along some axes",
                 .formula = "reduced = " + result + " of data along axes",
                 .inputs = {{"data", "Any shape"},
                            {.name = "axes", .help = "In place of the attribute", .optional = true, .setting = true}},
                 .outputs = {{"reduced", "The shape of data, with 1 or nothing in place of each axis"}},
                 .attributes = {{"axes", "Negative values count from the end; [] means all",
                                 std::vector<std::int64_t>{}},
                                switch_attribute("keepdims", "1 keeps each axis, with a size of 1", true),
                                switch_attribute("noop_with_empty_axes", "1 makes [] mean none")},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"m", 256}, {"k", 64}, {"n", 256}}, {"[m, k, n]"}, along({1}, 0)}},
        .shape_rule = reduced_shape,
        .reference = std::move(reference),
        .flops = flops_per_element(1),
        .tolerance_factor = name == "reduce_max" ? 0.0 : 1.0,
        .cases = {{{Shape{7, 93}}, along({1})},
                  {{Shape{7, 93}}, along({0}, 0)},
                  {{Shape{1'000'003}}},
                  {{Shape{3, 70'001}}, along({-1}, 0)},
                  {{Shape{70'001, 3}}, along({1})},
                  {{Shape{70'001, 3}}, along({0})},
                  {{Shape{3, 1031, 300}}, along({1})},
                  {{Shape{5, 7, 3, 1, 9, 11}}, along({4, 0, 2}, 0)},
                  {{Shape{5, 7, 3, 9}}, along({1, -1})},
                  {{Shape{7, 1}}, along({1})},
                  {{Shape{7, 5}}, {{"noop_with_empty_axes", std::int64_t{1}}}},
                  {{Shape{}}},
                  {{Shape{3, 0}}, along({1})},
                  {{Shape{4, 3, 0}}, along({0, 2})},
                  {{Shape{0, 3}}, along({1})},
                  {{Shape{7, 2}}, along({1}), 1, {{0, special_values()}}},
                  {{Shape{2, 700}}, along({1}), 1, {{0, special_values()}}}},
    };
}

Op sum_of_all(OpInfo info, decltype(Op::reference) reference) {
    const std::size_t inputs = info.inputs.size();
    info.plugin = "blas";
    info.outputs = {{"sum", "A scalar"}};
    info.types = {ElementType::f32, ElementType::f64};
    info.example = {{{"n", 1'000'000}}, std::vector<std::string>(inputs, "[n]")};
    Op op{.info = std::move(info),
          .shape_rule =
              [](const OpCall& call) {
                  require_shape(call, call.inputs.size() - 1, "y", call.input(0).shape);
                  return std::vector{TensorSpec{call.type(), {}}};
              },
          .reference = std::move(reference),
          .flops = flops_per_element(2),
          .shape_class = size_class,
          .workloads = vector_workloads(inputs)};
    for (const Shape& shape : {Shape{93}, Shape{1}, Shape{7, 4097}, Shape{1'000'003}, Shape{0}, Shape{7}}) {
        op.cases.push_back({std::vector<std::optional<Shape>>(inputs, shape)});
    }
    op.cases.back().values[0] = special_values();
    return op;
}

class PortableReduction final : public Plan {
public:
    PortableReduction(const Backend& backend, ElementType type, const Reduction& reduction)
        : sizes_(backend.hardware()), alpha_(reduction.alpha), beta_(reduction.beta),
          has_weights_(reduction.term == Term::product) {
        constexpr std::array kernels{"sum_values", "sum_magnitudes", "sum_products", "find_largest"};
        const Program program = real_program(backend, "reduce.cl", type, sizes_.defines());
        const std::vector<Pass> passes = reduction.passes(
            [&](const Lines& lines) { return sizes_.share(lines.length, lanes_of(lines), groups_of(lines)); });
        for (const Pass& pass : passes) {
            const std::size_t results = &pass == &passes.back() ? 0 : pass.lines.count() * pass.pieces;
            stages_.push_back({pass, program.kernel(kernels.at(static_cast<std::size_t>(pass.term))),
                               backend.device().allocate(results * size_of(type))});
        }
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const Buffer* from = inputs[0];
        for (Stage& stage : stages_) {
            const bool is_last = &stage == &stages_.back();
            const Buffer& to = is_last ? *outputs[0] : stage.results;
            const Pass& pass = stage.pass;
            const std::size_t lanes = lanes_of(pass.lines);
            stage.kernel.launch(queue, {Groups{groups_of(pass.lines) * pass.pieces}, GroupSize{sizes_.group}},
                                {*from, *inputs[has_weights_ ? 1 : 0], *inputs[beta_ != 0 ? 2 : 0], to,
                                 is_last ? alpha_ : 1.0, is_last ? beta_ : 0.0, pass.lines.count(), pass.lines.length,
                                 pass.lines.inner, lanes, pass.pieces, pass.share});
            from = &to;
        }
    }

private:
    struct Stage {
        Pass pass;
        Kernel kernel;
        Buffer results;
    };

    [[nodiscard]] std::size_t lanes_of(const Lines& lines) const {
        return lanes_for(lines, sizes_.loads, sizes_.group);
    }

    /// For each piece.
    [[nodiscard]] std::size_t groups_of(const Lines& lines) const {
        return divide_up(lines.count(), sizes_.group / lanes_of(lines));
    }

    SumSizes sizes_;
    double alpha_;
    double beta_;
    bool has_weights_;
    std::vector<Stage> stages_;
};

} // namespace

void describe_reductions(Contribution& contribution) {
    const Operand x{"x", "Any shape; every element counts"};
    contribution.ops.push_back(reduce("reduce_sum", "sum", reduce_sum_reference));
    contribution.ops.push_back(reduce("reduce_mean", "mean", reduce_mean_reference));
    contribution.ops.push_back(reduce("reduce_max", "maximum", reduce_max_reference));
    contribution.ops.push_back(sum_of_all(
        {.name = "asum", .summary = "The sum of magnitudes", .formula = "sum = sum of |x[i]|", .inputs = {x}},
        asum_reference));
    contribution.ops.push_back(sum_of_all({.name = "dot",
                                           .summary = "The inner product",
                                           .formula = "sum = sum of x[i] * y[i]",
                                           .inputs = {x, {"y", "The shape of x"}}},
                                          dot_reference));
    for (const char* op : reducing_ops) {
        add_portable(contribution, op, refuses_missing_f64, [op](const Backend& backend, const OpCall& call) {
            return std::make_unique<PortableReduction>(backend, call.type(), reduction_of(op, call));
        });
    }
}

} // namespace lathe::blas
