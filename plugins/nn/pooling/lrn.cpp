// Describes lrn and lrn_grad, with their references and the plan behind lrn.cl.
#include "layers/cases.hpp"
#include "layout.hpp"
#include "parts.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>
#include <lathe/authoring/workloads.hpp>

#include <cmath>

namespace lathe::nn {
namespace {

using namespace authoring;

/// Calls `visit(offset, base, first, end)` for each element. Its neighbours lie a plane apart from `first` to `end`.
template <typename Visit>
void for_each_element(const LrnLayout& p, std::span<const double> x, const Visit& visit) {
#pragma omp parallel for if (x.size() > 100'000)
    for (std::size_t image = 0; image < (x.empty() ? 0 : p.images); ++image) {
        for (std::size_t channel = 0; channel < p.channels; ++channel) {
            for (std::size_t place = 0; place < p.plane; ++place) {
                const std::size_t offset = (image * p.channels + channel) * p.plane + place;
                const std::size_t first = offset - std::min(p.below, channel) * p.plane;
                const std::size_t end = offset + std::min(p.above + 1, p.channels - channel) * p.plane;
                double squares = 0;
                for (std::size_t neighbour = first; neighbour < end; neighbour += p.plane) {
                    squares += x[neighbour] * x[neighbour];
                }
                visit(offset, p.bias + p.scale * squares, first, end);
            }
        }
    }
}

std::vector<HostTensor> lrn_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const LrnLayout p(call);
    const std::span<const double> x = inputs[0]->values<double>();
    return {HostTensor::build<double>(inputs[0]->shape(), [&](std::span<double> y) {
        for_each_element(p, x, [&](std::size_t offset, double base, std::size_t /*first*/, std::size_t /*end*/) {
            y[offset] = x[offset] / std::pow(base, p.beta);
        });
    })};
}

std::vector<HostTensor> lrn_grad_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const LrnLayout p(call);
    const std::span<const double> x = inputs[0]->values<double>();
    const std::span<const double> dy = inputs[1]->values<double>();
    std::vector<double> dx(x.size());
    for_each_element(p, x, [&](std::size_t offset, double base, std::size_t first, std::size_t end) {
        dx[offset] += dy[offset] / std::pow(base, p.beta);
        const double of_base = -p.beta * dy[offset] * x[offset] / std::pow(base, p.beta + 1);
        for (std::size_t neighbour = first; neighbour < end; neighbour += p.plane) {
            dx[neighbour] += of_base * p.scale * 2 * x[neighbour];
        }
    });
    return {HostTensor::from<double>(inputs[0]->shape(), dx)};
}

Op lrn() {
    const auto with = [](std::int64_t size, double alpha, double beta, double bias) {
        return Attributes{{"size", size}, {"alpha", alpha}, {"beta", beta}, {"bias", bias}};
    };
    const auto shape_rule = [](const OpCall& call) {
        static_cast<void>(LrnLayout(call));
        return std::vector{call.input(0)};
    };
    const auto flops = [](const OpCall& call) {
        const LrnLayout p(call);
        return static_cast<double>(call.input(0).size()) * static_cast<double>(p.below + p.above + 5);
    };
    return {
        .info = {.name = "lrn",
                 .plugin = "nn",
                 .summary = "Damps each element by the energy of the neighbouring channels",
                 .formula = "Y = X / (bias + alpha / size * sum of X^2 over size channels)^beta",
                 .inputs = {{"X", "[images, channels, ...]"}},
                 .outputs = {{"Y", "The same shape"}},
                 .attributes = {{"size", "Channels in a sum; required. An even one has one more above than below",
                                 std::int64_t{0}},
                                {"alpha", "Scales the mean of the squares", 0.0001},
                                {"beta", "The exponent", 0.75},
                                {"bias", "Is added to the scaled mean", 1.0}},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"images", 8}, {"channels", 32}, {"side", 32}},
                             {"[images, channels, side, side]"},
                             {{"size", std::int64_t{5}}, {"alpha", 0.5}}}},
        .shape_rule = shape_rule,
        .reference = lrn_reference,
        .flops = flops,
        // With the default alpha, small inputs would pass through almost unchanged.
        .cases = {{{Shape{2, 37, 7, 13}}, with(4, 1.5, 0.75, 2), 3},
                  {{Shape{3, 19, 301}}, with(4, 0.7, 1.3, 0.5), 3},
                  {{Shape{2, 3, 2, 3, 5}}, with(4, 2, -0.5, 1)},
                  {{Shape{5, 93}}, {{"size", std::int64_t{5}}}, 300},
                  {{Shape{2, 41, 17}}, with(24, 3, 0.6, 1.5), 2},
                  {{Shape{2, 3, 11}}, with(99, 30, 0.75, 1), 2},
                  {{Shape{2, 5, 9}}, with(3, -1, 3, -2)},
                  {.inputs = {Shape{1, 23, 8}},
                   .attributes = with(4, 1, 0.75, 1),
                   .values = {{0, sparse_special_values()}}},
                  {{Shape{1, 1, 1}}, with(1, 1, 0.75, 1)},
                  {{Shape{2, 0, 3}}, with(3, 1, 0.75, 1)}},
        .shape_class = size_class,
        .workloads =
            [](std::size_t elements) {
                return std::vector<OpCase>{{{image_workload(elements)}, {{"size", std::int64_t{5}}}}};
            },
    };
}

class PortableLrn final : public Plan {
public:
    PortableLrn(const Backend& backend, const OpCall& call)
        : p_(call),
          in_runs_(p_.below + p_.above <= 10 && p_.plane >= 8 && p_.scale > 0 && p_.bias > 1e-30 && p_.beta != 0),
          group_(group_knob(backend.hardware())),
          run_(in_runs_ ? knob("RUN", backend.hardware().kind == HardwareKind::gpu ? 16 : 4, {4, 8, 16, 32}) : 1),
          terms_(backend.device().allocate(in_runs_ || call.inputs.size() == 1 ? 0 : call.input(0).bytes())) {
        Defines defines{{"GROUP", std::to_string(group_)}};
        if (in_runs_) {
            defines.insert({{"RUN", std::to_string(run_)},
                            {"BELOW", std::to_string(p_.below)},
                            {"ABOVE", std::to_string(p_.above)}});
        }
        const Program program = real_program(backend, "lrn.cl", call.type(), defines);
        if (terms_.bytes() > 0) {
            kernels_.push_back(program.kernel("lrn_any_terms"));
        }
        kernels_.push_back(
            program.kernel(std::string(in_runs_ ? "lrn" : "lrn_any") + (call.inputs.size() > 1 ? "_grad" : "")));
    }

    void run(const Queue& queue, Buffers inputs, Buffers outputs) override {
        const Geometry geometry{Items{p_.images * divide_up(p_.channels, run_) * p_.plane}, GroupSize{group_}};
        std::vector<Argument> arguments;
        for (const Buffer* input : inputs) {
            arguments.emplace_back(*input);
        }
        arguments.emplace_back(*outputs[0]);
        if (terms_.bytes() > 0) {
            arguments.emplace_back(terms_);
        }
        arguments.insert(arguments.end(), {p_.images, p_.channels, p_.plane});
        if (!in_runs_) {
            arguments.insert(arguments.end(), {p_.below, p_.above});
        }
        arguments.insert(arguments.end(), {p_.scale, p_.beta, p_.bias});
        kernels_.front().launch(queue, geometry, arguments);
        if (terms_.bytes() > 0) {
            kernels_.back().launch(queue, geometry,
                                   {*inputs[0], terms_, *outputs[0], p_.images, p_.channels, p_.plane, p_.below,
                                    p_.above, p_.scale, p_.beta});
        }
    }

private:
    LrnLayout p_;
    bool in_runs_; ///< Whether the neighbours fit in registers, and every base is positive.
    std::size_t group_;
    std::size_t run_;
    Buffer terms_;
    std::vector<Kernel> kernels_;
};

} // namespace

void describe_lrn(Contribution& contribution) {
    const Op forward = lrn();
    Op gradient =
        gradient_of(forward, forward.info.example.shapes,
                    "dX = dY / base^beta - 2 * alpha * beta / size * X * sum of dY * Y / base over the neighbours");
    gradient.reference = lrn_grad_reference;
    gradient.flops = [flops = forward.flops](const OpCall& call) { return 2 * flops(call); };
    contribution.ops.insert(contribution.ops.end(), {forward, gradient});
    add_portable(contribution, "lrn", refuses_missing_f64, make_plan<PortableLrn>);
    add_portable(contribution, "lrn_grad", refuses_missing_f64, make_plan<PortableLrn>);
}

} // namespace lathe::nn
