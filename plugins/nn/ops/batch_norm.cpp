#include "moment_finder.hpp"
#include "ops.hpp"
#include "references.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>

namespace lathe::nn {
namespace {

using namespace authoring;

std::vector<TensorSpec> batch_norm_shapes(const OpCall& call) {
    const TensorSpec each{call.type(), {batch_norm_channels(call).channels}};
    std::size_t index = 0;
    for (const char* name : {"scale", "B", "input_mean", "input_var"}) {
        require_shape(call, ++index, name, each.shape);
    }
    require_not_negative(call, "epsilon");
    return {call.input(0), each, each};
}

std::vector<OpCase> batch_norm_cases() {
    std::vector<OpCase> cases;
    for (const std::int64_t mode : {0, 1}) {
        const auto add = [&](const Shape& x, Attributes attributes = {}, const std::vector<double>& values = {}) {
            const Shape each{x.size() > 1 ? x[1] : 1};
            attributes["training_mode"] = mode;
            cases.push_back({{x, each, each, each, each}, std::move(attributes)});
            if (!values.empty()) {
                cases.back().values[0] = values;
            }
        };
        add({3, 5, 7, 9});
        add({7, 3, 11, 2, 3}, {{"epsilon", 0.01}, {"momentum", 0.25}});
        add({5, 7, 10'007});
        add({1031, 67});
        add({5003, 5, 3});
        add({93});
        add({3, 5, 3001}, {}, far_from_zero());
        add({2, 3, 7}, {}, special_values());
        add({1, 3});
        add({0, 3, 2});
        add({2, 0, 2});
    }
    return cases;
}

Op batch_norm() {
    const auto each = [](std::string name, const std::string& what, Domain domain = Domain::any) {
        return Operand{.name = std::move(name), .help = "[C]: " + what, .domain = domain};
    };
    return {
        .info = {.name = "batch_norm",
                 .plugin = "nn",
                 .summary = "Normalises each channel, then scales and shifts it",
                 .formula = "Y = (X - mean) / sqrt(variance + epsilon) * scale + B, for each channel",
                 .inputs = {{"X", "[N, C, ...], or [N] for one channel"},
                            each("scale", "multiplies each channel", Domain::positive),
                            each("B", "added to each channel"),
                            each("input_mean", "the running mean"),
                            each("input_var", "the running variance", Domain::positive)},
                 .outputs = {{"Y", "The shape of X; may be X", false, 0},
                             {"running_mean", "input_mean, moved towards the batch's in training; may be input_mean",
                              true, 3},
                             {"running_var", "The same for the variance, which divides by the count", true, 4}},
                 .attributes = {{"epsilon", "Added to the variance", 1e-5},
                                {"momentum", "The share of a running statistic that stays", 0.9},
                                switch_attribute("training_mode", "1 normalises by the batch's own statistics")},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"n", 16}, {"c", 32}, {"side", 32}},
                             {"[n, c, side, side]", "[c]", "[c]", "[c]", "[c]"},
                             {{"training_mode", std::int64_t{1}}}}},
        .shape_rule = batch_norm_shapes,
        .reference = batch_norm_reference,
        .flops = flops_per_element(7),
        .cases = batch_norm_cases(),
    };
}

/// The forward op and the gradient, which has dY as a sixth input.
class PortableBatchNorm final : public Plan {
public:
    PortableBatchNorm(const Backend& backend, const OpCall& call)
        : shape_(batch_norm_channels(call)), is_gradient_(call.inputs.size() > 5),
          is_training_(call.is_on("training_mode") ? 1 : 0), epsilon_(call.attribute<double>("epsilon")),
          renewal_(renewal_of(call)), program_(real_program(backend, "batch_norm.cl", call.type())),
          by_channel_(program_.kernel(is_gradient_ ? "batch_norm_grad_channels" : "batch_norm_channels")),
          apply_(program_.kernel(is_gradient_ ? "batch_norm_grad_apply" : "batch_norm_apply")),
          channel_geometry_{Items{shape_.channels}, GroupSize{group_size_for(backend.hardware())}},
          pack_geometry_(pack_geometry(backend.hardware(), call.input(0))),
          of_channels_(backend.device().allocate(4 * call.input(1).bytes())),
          spare_(backend.device().allocate(call.input(1).bytes())) {
        if (is_gradient_ || is_training_ != 0) {
            finder_.emplace(backend, call.type(), shape_);
        }
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const Buffer& x = *inputs[0];
        const Buffer& moments = !finder_       ? *inputs[1]
                                : is_gradient_ ? finder_->of_slopes(queue, x, *inputs[5], nullptr)
                                               : finder_->of_values(queue, x);
        const std::size_t count = shape_.count();
        std::vector<Argument> arguments{moments,  *inputs[1],   *inputs[3], *inputs[4],     of_channels_,
                                        epsilon_, is_training_, count,      shape_.channels};
        if (!is_gradient_) {
            arguments.insert(arguments.end(), {*inputs[2], renewal_});
        }
        for (const Buffer* output : outputs.subspan(1)) {
            arguments.emplace_back(output != nullptr ? *output : spare_);
        }
        by_channel_.launch(queue, channel_geometry_, arguments);
        if (outputs[0] == nullptr) {
            return;
        }
        if (is_gradient_) {
            apply_.launch(
                queue, pack_geometry_,
                {x, *inputs[5], *outputs[0], of_channels_, is_training_, shape_.channels, shape_.run, shape_.size()});
        } else {
            apply_.launch(queue, pack_geometry_,
                          {x, *outputs[0], of_channels_, shape_.channels, shape_.run, shape_.size()});
        }
    }

private:
    Channels shape_;
    bool is_gradient_;
    int is_training_;
    double epsilon_;
    double renewal_;
    Program program_;
    Kernel by_channel_;
    Kernel apply_;
    Geometry channel_geometry_;
    Geometry pack_geometry_;
    Buffer of_channels_;
    Buffer spare_; ///< In place of the outputs that are not wanted.
    std::optional<MomentFinder> finder_;
};

} // namespace

void describe_batch_norm(Contribution& contribution) {
    const Op forward = batch_norm();
    Op backward = gradient_of(
        forward, {"[n, c, side, side]"},
        "dX = scale / sqrt(variance + epsilon) * (dY - mean of dY - N * mean of dY * N), dscale = sum of dY * N, "
        "dB = sum of dY, where N is X normalised; the two means count only in training");
    backward.reference = batch_norm_grad_reference;
    backward.flops = flops_per_element(12);
    for (const Op& op : {forward, backward}) {
        contribution.ops.push_back(op);
        add_portable(contribution, op.info.name, refuses_missing_f64, make_plan<PortableBatchNorm>);
    }
}

} // namespace lathe::nn
