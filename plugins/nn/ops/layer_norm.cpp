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
                  {rows(2, 40'004)},
                  {rows(67, 8204)},
                  {rows(1, 70'001)}},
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

Division division_of(const Backend& backend, const OpCall& call, std::size_t tensors) {
    const Channels rows = layer_norm_rows(call);
    return {backend, call.type(), {rows.channels, rows.run, 1}, {tensors}};
}

class Forward final : public Plan {
public:
    Forward(const Backend& backend, const OpCall& call)
        : epsilon_(call.attribute<double>("epsilon")), division_(division_of(backend, call, 1)),
          turns_(turns_knob(division_)), seats_(division_.seats_for(turns_)),
          kernel_(division_.program(backend, "layer_norm.cl")
                      .kernel(turns_ > 1             ? "layer_norm_turns"
                              : division_.is_whole() ? "layer_norm_whole"
                                                     : "layer_norm_apply")),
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
        division_.launch(queue, kernel_, std::move(arguments), seats_);
    }

private:
    /// Keeping scale and bias takes so many registers that it only pays for small groups.
    static std::size_t turns_knob(const Division& division) {
        constexpr std::size_t longest = 65'536;
        return division.has_clusters() ? knob("TURNS", division.piece_length() <= longest ? 8 : 1, {1, 8}) : 1;
    }

    double epsilon_;
    Division division_;
    std::size_t turns_; ///< Rows that a cluster takes one after the other.
    std::size_t seats_;
    Kernel kernel_;
    Buffer spare_; ///< In place of an output that is not wanted.
    std::optional<MomentFinder> finder_;
};

/// Rows of partial sums for the gradients of Scale and B, and the step that adds them up.
class ColumnSums {
public:
    ColumnSums(const Backend& backend, const TensorSpec& sums)
        : of_scale_(backend.device().allocate(sums.bytes())), of_bias_(backend.device().allocate(sums.bytes())),
          total_(backend, find_op("reduce_sum"),
                 find_op("reduce_sum").bind({sums}, {{"axes", std::vector<std::int64_t>{0}}})) {}

    [[nodiscard]] const Buffer& of_scale() const { return of_scale_; }
    [[nodiscard]] const Buffer& of_bias() const { return of_bias_; }

    void add_up(const Queue& queue, Buffers gradients) {
        for (std::size_t index = 0; index < gradients.size(); ++index) {
            if (gradients[index] != nullptr) {
                total_.enqueue(queue, std::array<const Buffer*, 2>{index == 0 ? &of_scale_ : &of_bias_},
                               gradients.subspan(index, 1));
            }
        }
    }

private:
    Buffer of_scale_;
    Buffer of_bias_;
    OpPlan total_;
};

/// The gradient of X first, and those of Scale and B from another reading.
class Backward final : public Plan {
public:
    Backward(const Backend& backend, const OpCall& call, const Division& division)
        : epsilon_(call.attribute<double>("epsilon")), rows_(layer_norm_rows(call)), division_(division),
          program_(division_.program(backend, "layer_norm_grad.cl")),
          kernel_(program_.kernel(division_.is_whole() ? "layer_norm_grad_whole" : "layer_norm_grad_apply")),
          columns_(program_.kernel("layer_norm_grad_columns")), group_(group_size_for(backend.hardware())),
          moments_(division_.line_summaries(backend)) {
        if (!division_.is_whole() || !call.wants(0)) {
            finder_.emplace(backend, call.type(), rows_);
        }
        if (call.wants(1) || call.wants(2)) {
            sums_.emplace(backend, TensorSpec{call.type(), {sum_rows(), rows_.run}});
        }
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const Buffer& x = *inputs[0];
        const Buffer& dy = *inputs[3];
        const Buffer& moments = finder_ ? finder_->of_slopes(queue, x, dy, inputs[1]) : moments_;
        if (outputs[0] != nullptr) {
            division_.launch(queue, kernel_, {x, *inputs[1], dy, *outputs[0], epsilon_, moments});
        }
        if (sums_) {
            const std::size_t count = sum_rows() * rows_.run;
            columns_.launch(queue, {Items{count}, GroupSize{group_}},
                            {x, dy, moments, sums_->of_scale(), sums_->of_bias(), epsilon_, rows_.channels, rows_.run,
                             share, count});
            sums_->add_up(queue, outputs.subspan(1));
        }
    }

private:
    static constexpr std::size_t share = 64; ///< Rows that one item adds up.

    [[nodiscard]] std::size_t sum_rows() const { return std::max<std::size_t>(divide_up(rows_.channels, share), 1); }

    double epsilon_;
    Channels rows_;
    Division division_;
    Program program_;
    Kernel kernel_;
    Kernel columns_;
    std::size_t group_;
    Buffer moments_; ///< As the kernel for whole rows leaves them.
    std::optional<MomentFinder> finder_;
    std::optional<ColumnSums> sums_;
};

std::unique_ptr<Plan> plan_backward(const Backend& backend, const OpCall& call) {
    const Division division = division_of(backend, call, 2);
    const bool may_take_turns =
        division.is_whole() && call.input(0).size() > 0 && call.wants(0) && (call.wants(1) || call.wants(2));
    // Six numbers for each element must fit a GPU's registers.
    constexpr std::size_t longest_bytes = 32'768;
    const bool pays =
        backend.hardware().kind == HardwareKind::gpu && division.group_length() * size_of(call.type()) <= longest_bytes;
    // Few clusters run at once, so shorter runs of turns share the work out better.
    const std::size_t usual = division.has_clusters() ? 32 : 64;
    const std::size_t turns = may_take_turns ? knob("TURNS", pays ? usual : 1, {1, 16, 32, 64}) : 1;
    if (turns == 1) {
        return std::make_unique<Backward>(backend, call, division);
    }
    const std::size_t seats = division.seats_for(turns);
    return plan_from([division, seats, epsilon = call.attribute<double>("epsilon"),
                      kernel = division.program(backend, "layer_norm_grad.cl").kernel("layer_norm_grad_turns"),
                      sums = ColumnSums(backend, {call.type(), {seats, layer_norm_rows(call).run}})](
                         const Queue& queue, Buffers inputs, Buffers outputs) mutable {
        division.launch(queue, kernel,
                        {*inputs[0], *inputs[1], *inputs[3], *outputs[0], epsilon, sums.of_scale(), sums.of_bias()},
                        seats);
        sums.add_up(queue, outputs.subspan(1));
    });
}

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
    add_portable(contribution, "layer_norm_grad", refuses_missing_f64, plan_backward);
}

} // namespace lathe::nn
