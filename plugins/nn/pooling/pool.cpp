// Describes max_pool, average_pool and their gradients.
#include "layers/cases.hpp"
#include "layout.hpp"
#include "parts.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/shape_rules.hpp>
#include <lathe/authoring/workloads.hpp>

#include <cmath>

namespace lathe::nn {
namespace {

using namespace authoring;

/// `own` is the switch that only this op has. Every other case turns it on.
std::vector<OpCase> cases(const std::string& own) {
    const auto kernel = [&](Integers sizes) { return list("kernel_shape", std::move(sizes)); };
    const Attributes::value_type ceil{"ceil_mode", std::int64_t{1}};
    std::vector<OpCase> all{
        {{Shape{2, 3, 11, 13}}, {kernel({3, 2})}},
        {{Shape{2, 3, 11, 13}}, {kernel({3, 4}), list("strides", {2, 3}), list("pads", {1, 0, 2, 1}), ceil}},
        {{Shape{1, 2, 10, 5}}, {kernel({3, 2}), list("strides", {2, 2}), list("pads", {0, 1, 0, 1}), ceil}},
        {{Shape{3, 2, 93}}, {kernel({4}), list("strides", {3}), list("dilations", {2}), list("pads", {3, 1}), ceil}},
        {{Shape{2, 2, 9, 14}}, {kernel({2, 3}), list("dilations", {3, 2}), list("pads", {2, 1, 0, 3})}},
        {{Shape{2, 2, 5, 6, 7}},
         {kernel({2, 3, 4}), list("strides", {2, 1, 3}), list("dilations", {2, 2, 1}),
          list("pads", {1, 0, 2, 1, 2, 1})}},
        {{Shape{2, 3, 8, 7}}, {kernel({3, 4}), list("strides", {2, 1}), {"auto_pad", "SAME_UPPER"}}},
        {{Shape{2, 3, 8, 7}}, {kernel({3, 4}), list("strides", {2, 1}), {"auto_pad", "SAME_LOWER"}}},
        {{Shape{2, 3, 12, 13}}, {kernel({2, 3}), list("strides", {4, 5}), {"auto_pad", "VALID"}}},
        {{Shape{2, 3, 15, 20}}, {kernel({7, 9}), list("strides", {5, 8}), list("pads", {3, 4, 1, 2})}},
        {{Shape{3, 7, 33, 41}}, {kernel({33, 41})}},
        {{Shape{1, 1, 1}}, {kernel({1})}},
        // Large enough for the kernels that are compiled for one window.
        {{Shape{2, 7, 131, 151}}, {kernel({3, 3}), list("strides", {2, 2}), list("pads", {1, 1, 1, 0}), ceil}},
        // Ties, and the values that are not numbers.
        {.inputs = {Shape{1, 2, 6, 13}},
         .attributes = {kernel({2, 3}), list("pads", {1, 1, 1, 1})},
         .values = {{0, {2, 2, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL, 1, NAN, NAN, 0, 1, 1, INFINITY, 2, 2}}}},
        {.inputs = {Shape{1, 3, 7, 7}}, .attributes = {kernel({7, 7})}, .values = {{0, {0, 1, 3, 2, 3}}}},
        // The first and last windows hold nothing but padding.
        {.inputs = {Shape{1, 2, 3}}, .attributes = {kernel({2}), list("pads", {2, 3})}, .values = {{0, {1, -2, 5, 3}}}},
        {{Shape{0, 3, 5, 5}}, {kernel({2, 2})}},
        {{Shape{2, 3, 0, 5}}, {kernel({2, 2})}},
    };
    for (std::size_t index = 1; index < all.size(); index += 2) {
        all[index].attributes[own] = std::int64_t{1};
    }
    return all;
}

Op pool(OpInfo info, const AttributeInfo& own) {
    info.plugin = "nn";
    info.inputs = {{"X", "[images, channels, one to three spatial axes...]"}};
    info.outputs.insert(info.outputs.begin(), {"Y", "[images, channels, the windows along each axis...]"});
    info.attributes = window_attributes("The window's size along each spatial axis; required");
    info.attributes.push_back(switch_attribute("ceil_mode", "1 adds a last window that overhangs the end"));
    info.attributes.push_back(own);
    info.types = {ElementType::f32, ElementType::f64};
    info.example = {{{"images", 8}, {"channels", 16}, {"side", 64}},
                    {"[images, channels, side, side]"},
                    {{"kernel_shape", Integers{3, 3}}, {"strides", Integers{2, 2}}, {"pads", Integers{1, 1, 1, 1}}}};
    const auto shape_rule = [](const OpCall& call) {
        const PoolLayout layout(call);
        std::vector<TensorSpec> outputs{{call.type(), layout.output_shape}, {ElementType::i64, layout.output_shape}};
        outputs.resize(layout.averages ? 1 : 2);
        return outputs;
    };
    const auto flops = [](const OpCall& call) {
        const PoolLayout layout(call);
        return static_cast<double>(element_count(layout.output_shape)) * static_cast<double>(layout.window.taps());
    };
    const auto shape_class = [](const OpCall& call) {
        const Attribute& strides = call.attributes.at("strides");
        return size_class(call) + ", windows of " + to_string(call.attributes.at("kernel_shape")) + " by " +
               to_string(strides);
    };
    const auto workloads = [window = info.example.attributes](std::size_t elements) {
        return std::vector<OpCase>{{{image_workload(elements)}, window}};
    };
    return {.info = std::move(info),
            .shape_rule = shape_rule,
            .reference = pool_reference,
            .flops = flops,
            .cases = cases(own.name),
            .shape_class = shape_class,
            .workloads = workloads};
}

void add_with_gradient(Contribution& contribution, Op forward, double tolerance_factor, const std::string& formula) {
    Op gradient = gradient_of(forward, {"[images, channels, (side + 1) // 2, (side + 1) // 2]"}, formula);
    gradient.reference = pool_grad_reference;
    gradient.flops = forward.flops;
    forward.tolerance_factor = tolerance_factor;
    contribution.ops.push_back(std::move(forward));
    contribution.ops.push_back(std::move(gradient));
}

} // namespace

void describe_pools(Contribution& contribution) {
    add_with_gradient(contribution,
                      pool({.name = "max_pool",
                            .summary = "The largest element of each window",
                            .formula = "Y[n, c, p] = max over t of X[n, c, p * strides + t * dilations - pads]",
                            .outputs = {{"Indices", "Where in all of X each maximum lies, as i64", true}}},
                           switch_attribute("storage_order", "1 counts Indices column-major within each channel")),
                      0, "dX = the sum of dY over the windows whose first maximum it is");
    add_with_gradient(contribution,
                      pool({.name = "average_pool",
                            .summary = "The mean of each window",
                            .formula = "Y[n, c, p] = mean over t of X[n, c, p * strides + t * dilations - pads]"},
                           switch_attribute("count_include_pad", "1 counts the padding in a window as zeros")),
                      1, "dX = the sum of dY / the window's size, over the windows that cover it");
}

} // namespace lathe::nn
