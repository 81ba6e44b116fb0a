#include "ops.hpp"

#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/portable_kernels.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <algorithm>
#include <cmath>

namespace lathe::blas {
namespace {

using namespace authoring;

std::vector<HostTensor> reference(const OpCall& /*call*/, const ReferenceInputs& inputs) {
    const std::span<const double> x = values_of(inputs, 0);
    auto found = std::ranges::find_if(x, [](double value) { return std::isnan(value); });
    found = found != x.end() ? found : std::ranges::max_element(x, {}, [](double value) { return std::abs(value); });
    return {tabulate({}, [&](std::size_t) { return static_cast<double>(found - x.begin()); })};
}

Op iamax() {
    return {
        .info = {.name = "iamax",
                 .plugin = "blas",
                 .summary = "Where the element of greatest magnitude is",
                 .formula = "index = the first i with the greatest |x[i]|",
                 .inputs = {{"x", "Any shape; every element counts"}},
                 .outputs = {{"index", "An i64 scalar: the row-major offset, counted from 0"}},
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"n", 1'000'000}}, {"[n]"}}},
        .shape_rule =
            [](const OpCall&) {
                return std::vector{TensorSpec{ElementType::i64, {}}};
            },
        .reference = reference,
        .flops = flops_per_element(1),
        .cases = {{{Shape{93}}},
                  {{Shape{1}}},
                  {{Shape{7, 4097}}},
                  {{Shape{1'000'003}}},
                  {{Shape{70'001}}, {}, 1, {{0, {1, 0, 2, -3, 3, 2, -3}}}},
                  {{Shape{70'001}}, {}, 1, {{0, special_values()}}},
                  {{Shape{4097}}, {}, 1, {{0, {0}}}},
                  {{Shape{0}}}},
    };
}

std::unique_ptr<Plan> plan_iamax(const Backend& backend, const OpCall& call) {
    constexpr std::size_t most_groups = 4096;
    constexpr std::size_t least_steps = 32;
    const std::size_t size = call.input(0).size();
    const std::size_t group = group_size_for(backend.hardware());
    const std::size_t share = group * std::max(least_steps, divide_up(size, most_groups * group));
    const std::size_t groups = std::max<std::size_t>(divide_up(size, share), 1);
    const Device& device = backend.device();
    return plan_from([=, kernel = real_program(backend, "iamax.cl", call.type()).kernel("iamax"),
                      winners = device.allocate(groups * size_of(call.type())),
                      winner = device.allocate(size_of(call.type())),
                      offsets = device.allocate(groups * sizeof(std::int64_t)),
                      none = device.allocate(0)](const Queue& queue, Buffers inputs, Buffers outputs) mutable {
        kernel.launch(queue, {Groups{groups}, GroupSize{group}}, {*inputs[0], none, winners, offsets, size, share, 0});
        kernel.launch(queue, {Groups{1}, GroupSize{group}}, {winners, offsets, winner, *outputs[0], groups, groups, 1});
    });
}

} // namespace

void describe_iamax(Contribution& contribution) {
    contribution.ops.push_back(iamax());
    add_portable(contribution, "iamax", refuses_missing_f64, plan_iamax);
}

} // namespace lathe::blas
