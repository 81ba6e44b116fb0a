#include "moment_finder.hpp"
#include "ops.hpp"
#include "references.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/workloads.hpp>

#include <algorithm>

namespace lathe::nn {
namespace {

using namespace authoring;

std::vector<TensorSpec> layer_norm_shapes(const OpCall& call) {
    const TensorSpec& x = call.input(0);
    const auto axis = static_cast<std::ptrdiff_t>(axis_index(x, call.attribute<std::int64_t>("axis")));
    const Shape row(x.shape.begin() + axis, x.shape.end());
    require_shape(call, 1, "Scale", row);
    require_shape(call, 2, "B", row);
    require_not_negative(call, "epsilon");
    TensorSpec statistic = x;
    std::fill(statistic.shape.begin() + axis, statistic.shape.end(), 1);
    return {x, statistic, statistic};
}

Op layer_norm() {
    const auto rows = [](std::size_t count, std::size_t length) {
        return std::vector<std::optional<Shape>>{Shape{count, length}, Shape{length}, Shape{length}};
    };
    return {
        .info = {.name = "layer_norm",
                 .plugin = "nn",
                 .summary = "Normalises each row, then scales and shifts it",
                 .formula = "Y = (X - mean) / sqrt(variance + epsilon) * Scale + B, over the dimensions from axis on",
                 .inputs = {{"X", "At least one dimension"},
                            {.name = "Scale", .help = "The dimensions of X from axis on", .domain = Domain::positive},
                            {"B", "The shape of Scale", true}},
                 .outputs = {{"Y", "The shape of X; may be X", false, 0},
                             {"Mean", "Of each row: the shape of X, with 1 from axis on", true},
                             {"InvStdDev", "1 / sqrt(variance + epsilon), in the shape of Mean", true}},
                 .attributes =
                     {{"axis", "Negative values count from the end", std::int64_t{-1}},
                      {"epsilon", "Added to the variance", 1e-5},
                      {"stash_type", "ONNX's code for f32. The statistics have the type of X", std::int64_t{1}, {"1"}}},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"m", 512}, {"n", 1024}}, {"[m, n]", "[n]", "[n]"}}},
        .shape_rule = layer_norm_shapes,
        .reference = layer_norm_reference,
        .flops = flops_per_element(8),
        .cases = {{rows(7, 93)},
                  {rows(5, 1000), {{"epsilon", 0.1}}},
                  {rows(3, 4097)},
                  {rows(1, 300'007)},
                  {rows(40'001, 7)},
                  {{Shape{3, 5, 7, 11}, Shape{7, 11}}, {{"axis", std::int64_t{2}}}},
                  {{Shape{5, 7}, Shape{5, 7}, Shape{5, 7}}, {{"axis", std::int64_t{-2}}}},
                  {rows(3, 5001), {}, 1, {{0, far_from_zero()}}},
                  {rows(7, 2), {{"epsilon", 1.0}}, 1, {{0, special_values()}}},
                  {rows(5, 1)},
                  {rows(0, 3)},
                  {rows(3, 0)},
                  {rows(2, 40'004)}},
        .shape_class =
            [](const OpCall& call) {
                return line_class(call, {1, layer_norm_rows(call).run, 1});
            },
        .workloads =
            [rows](std::size_t elements) {
                std::vector<OpCase> calls;
                for (const Shape& shape : row_workloads(elements)) {
                    calls.push_back({rows(shape[0], shape[1])});
                }
                return calls;
            },
    };
}

Division division_of(const Backend& backend, const OpCall& call) {
    const Channels rows = layer_norm_rows(call);
    return {backend, call.type(), {rows.channels, rows.run, 1}};
}

class Forward final : public Plan {
public:
    Forward(const Backend& backend, const OpCall& call)
        : epsilon_(call.attribute<double>("epsilon")), division_(division_of(backend, call)),
          kernel_(division_.program(backend, "layer_norm.cl")
                      .kernel(division_.is_whole() ? "layer_norm_whole" : "layer_norm_apply")),
          spare_(backend.device().allocate(call.wants(1) != call.wants(2) ? call.outputs[1].bytes()
                                                                          : size_of(call.type()))) {
        if (!division_.is_whole()) {
            finder_.emplace(backend, call.type(), layer_norm_rows(call));
        }
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const auto output = [&](std::size_t index) -> const Buffer& {
            return outputs[index] != nullptr ? *outputs[index] : spare_;
        };
        const int has_bias = inputs[2] != nullptr ? 1 : 0;
        const int keeps_statistics = outputs[1] != nullptr || outputs[2] != nullptr ? 1 : 0;
        std::vector<Argument> arguments{*inputs[0], *inputs[1], *inputs[1 + has_bias], output(0), output(1),
                                        output(2),  has_bias,   keeps_statistics,      epsilon_};
        if (finder_) {
            arguments.emplace_back(finder_->of_values(queue, *inputs[0]));
        }
        division_.launch(queue, kernel_, std::move(arguments));
    }

private:
    double epsilon_;
    Division division_;
    Kernel kernel_;
    Buffer spare_; ///< In place of an output that is not wanted.
    std::optional<MomentFinder> finder_;
};

/// The gradients of Scale and B.
class ColumnSums {
public:
    ColumnSums(const Backend& backend, const OpCall& call, const Program& program)
        : rows_(layer_norm_rows(call)), epsilon_(call.attribute<double>("epsilon")),
          sums_{call.type(), {std::max<std::size_t>(divide_up(rows_.channels, share), 1), rows_.run}},
          kernel_(program.kernel("layer_norm_grad_columns")), group_(group_size_for(backend.hardware())),
          of_scale_(backend.device().allocate(sums_.bytes())), of_bias_(backend.device().allocate(sums_.bytes())),
          total_(backend, find_op("reduce_sum"),
                 find_op("reduce_sum").bind({sums_}, {{"axes", std::vector<std::int64_t>{0}}})) {}

    void run(const Queue& queue, const Buffer& x, const Buffer& dy, const Buffer& moments, Buffers gradients) {
        kernel_.launch(queue, {Items{sums_.size()}, GroupSize{group_}},
                       {x, dy, moments, of_scale_, of_bias_, epsilon_, rows_.channels, rows_.run, share, sums_.size()});
        for (std::size_t index = 0; index < gradients.size(); ++index) {
            if (gradients[index] != nullptr) {
                total_.enqueue(queue, std::array<const Buffer*, 2>{index == 0 ? &of_scale_ : &of_bias_},
                               gradients.subspan(index, 1));
            }
        }
    }

private:
    static constexpr std::size_t share = 64; ///< Rows that one item adds up.

    Channels rows_;
    double epsilon_;
    TensorSpec sums_;
    Kernel kernel_;
    std::size_t group_;
    Buffer of_scale_;
    Buffer of_bias_;
    OpPlan total_;
};

class Backward final : public Plan {
public:
    Backward(const Backend& backend, const OpCall& call)
        : epsilon_(call.attribute<double>("epsilon")), division_(division_of(backend, call)),
          program_(division_.program(backend, "layer_norm.cl")),
          kernel_(program_.kernel(division_.is_whole() ? "layer_norm_grad_whole" : "layer_norm_grad_apply")),
          moments_(division_.line_summaries(backend)) {
        if (!division_.is_whole() || !call.wants(0)) {
            finder_.emplace(backend, call.type(), layer_norm_rows(call));
        }
        if (call.wants(1) || call.wants(2)) {
            columns_.emplace(backend, call, program_);
        }
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const Buffer& x = *inputs[0];
        const Buffer& dy = *inputs[3];
        const Buffer& moments = finder_ ? finder_->of_slopes(queue, x, dy, inputs[1]) : moments_;
        if (outputs[0] != nullptr) {
            division_.launch(queue, kernel_, {x, *inputs[1], dy, *outputs[0], epsilon_, moments});
        }
        if (columns_) {
            columns_->run(queue, x, dy, moments, outputs.subspan(1));
        }
    }

private:
    double epsilon_;
    Division division_;
    Program program_;
    Kernel kernel_;
    Buffer moments_; ///< As the kernel for whole rows leaves them.
    std::optional<MomentFinder> finder_;
    std::optional<ColumnSums> columns_;
};

} // namespace

void describe_layer_norm(Contribution& contribution) {
    const Op forward = layer_norm();
    Op backward =
        gradient_of(forward, {"[m, n]"},
                    "dX = InvStdDev * (G - mean of G - N * mean of G * N), dScale = sum of dY * N, dB = sum of dY, "
                    "where N = (X - Mean) * InvStdDev and G = dY * Scale");
    backward.reference = layer_norm_grad_reference;
    backward.flops = flops_per_element(16);
    contribution.ops.insert(contribution.ops.end(), {forward, backward});
    add_portable(contribution, "layer_norm", refuses_missing_f64, make_plan<Forward>);
    add_portable(contribution, "layer_norm_grad", refuses_missing_f64, make_plan<Backward>);
}

} // namespace lathe::nn
