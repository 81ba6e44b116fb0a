// Describes conv and conv_grad.
#include "layers/cases.hpp"
#include "layout.hpp"
#include "parts.hpp"

#include <lathe/authoring/gradient.hpp>
#include <lathe/authoring/shape_rules.hpp>

namespace lathe::nn {
namespace {

using namespace authoring;

std::vector<AttributeInfo> attributes() {
    std::vector<AttributeInfo> all = window_attributes("The spatial sizes of W; may be left empty");
    all.push_back({"group", "Channels and filters are split into this many independent groups", std::int64_t{1}});
    all.push_back({"algorithm",
                   "Every device has direct and gemm; the last three are cuDNN's",
                   std::string("auto"),
                   {"auto", "direct", "gemm", "implicit_gemm", "winograd", "fft"}});
    all.push_back({"workspace_limit", "The bytes of scratch memory that it may hold", std::int64_t{1} << 28});
    all.push_back(allow_tf32());
    return all;
}

std::vector<OpCase> cases() {
    const auto group = [](std::int64_t count) { return Attributes::value_type{"group", count}; };
    const auto limit = [](std::int64_t bytes) { return Attributes::value_type{"workspace_limit", bytes}; };
    const std::vector<OpCase> for_each_algorithm{
        {{Shape{2, 3, 11, 13}, Shape{5, 3, 3, 2}, Shape{5}},
         {list("pads", {1, 2, 1, 2}), list("kernel_shape", {3, 2})}},
        {{Shape{3, 4, 93}, Shape{10, 2, 5}},
         {group(2), list("strides", {3}), list("dilations", {2}), list("pads", {4, 4})}},
        {{Shape{2, 6, 9, 14}, Shape{12, 2, 2, 3}, Shape{12}},
         {group(3), list("strides", {1, 2}), list("dilations", {3, 1}), list("pads", {0, 4, 2, 1})}},
        {{Shape{2, 2, 5, 6, 7}, Shape{7, 2, 2, 3, 4}, Shape{7}},
         {list("strides", {2, 1, 3}), list("dilations", {1, 2, 1}), list("pads", {1, 0, 2, 1, 0, 2})}},
        {{Shape{2, 5, 17, 8}, Shape{10, 1, 3, 3}, Shape{10}}, {group(5), list("pads", {1, 1, 1, 1})}},
        {{Shape{3, 19, 5, 7}, Shape{37, 19, 1, 1}}},
        {{Shape{1, 1, 1}, Shape{1, 1, 1}, Shape{1}}},
        {{Shape{1, 2, 9001}, Shape{4, 2, 3}, Shape{4}}},
        // Winograd and FFT, which would spread these to the neighbours, cannot run such a window.
        {.inputs = {Shape{2, 2, 9, 12}, Shape{5, 2, 2, 2}, Shape{5}},
         .attributes = {list("strides", {1, 3}), list("dilations", {2, 1}), list("pads", {1, 0, 1, 0})},
         .values = {{0, sparse_special_values()}}},
    };
    std::vector<OpCase> all;
    for (const char* algorithm : {"auto", "direct", "gemm"}) {
        for (OpCase sample : for_each_algorithm) {
            sample.attributes["algorithm"] = algorithm;
            all.push_back(std::move(sample));
        }
    }
    all.insert(all.end(),
               {{{Shape{2, 3, 8, 7}, Shape{4, 3, 3, 4}}, {{"auto_pad", "SAME_UPPER"}, list("strides", {2, 1})}},
                {{Shape{2, 3, 8, 7}, Shape{4, 3, 3, 4}}, {{"auto_pad", "SAME_LOWER"}, list("strides", {2, 1})}},
                {{Shape{2, 3, 8, 7}, Shape{4, 3, 3, 4}}, {{"auto_pad", "VALID"}, list("strides", {4, 5})}},
                {{Shape{4, 17, 20, 19}, Shape{70, 17, 3, 3}, Shape{70}}, {list("pads", {1, 1, 1, 1})}},
                // So little workspace that the pieces end in the middle of rows and of images.
                {{Shape{3, 4, 9, 11}, Shape{6, 2, 3, 2}, Shape{6}}, {group(2), {"algorithm", "gemm"}, limit(4000)}},
                {{Shape{2, 3, 6, 5}, Shape{8, 3, 2, 2}, Shape{8}}, {limit(0)}},
                {{Shape{0, 3, 5, 5}, Shape{4, 3, 3, 3}, Shape{4}}},
                {{Shape{2, 0, 5}, Shape{4, 0, 3}, Shape{4}}},
                {{Shape{2, 3, 5}, Shape{0, 3, 3}}},
                {{Shape{2, 3, 0}, Shape{4, 3, 3}, Shape{4}}, {list("pads", {2, 2})}}});
    return all;
}

Op conv() {
    return {
        .info = {.name = "conv",
                 .plugin = "nn",
                 .summary = "Slides filters over images of one to three dimensions",
                 .formula =
                     "Y[n, f, p] = B[f] + sum over c, t of W[f, c, t] * X[n, c, p * strides + t * dilations - pads]",
                 .inputs = {{"X", "[images, channels, spatial axes...]"},
                            {.name = "W", .help = "[filters, channels / group, taps...]", .domain = Domain::weights},
                            {"B", "[filters]", true}},
                 .outputs = {{"Y", "[images, filters, spatial axes...]"}},
                 .attributes = attributes(),
                 .types = {ElementType::f32, ElementType::f64},
                 .example = {{{"images", 8}, {"channels", 16}, {"side", 32}, {"filters", 32}},
                             {"[images, channels, side, side]", "[filters, channels, 3, 3]", "[filters]"},
                             {{"pads", Integers{1, 1, 1, 1}}}}},
        .shape_rule =
            [](const OpCall& call) {
                return std::vector{TensorSpec{call.type(), ConvLayout(call).output_shape()}};
            },
        .reference = conv_reference,
        .flops = [](const OpCall& call) { return ConvLayout(call).flops(); },
        .cases = cases(),
        .workloads =
            [](std::size_t elements) {
                const std::size_t images = std::max<std::size_t>(elements >> 20U, 1);
                return std::vector<OpCase>{{{Shape{images, 128, 28, 28}, Shape{128, 128, 3, 3}, Shape{128}},
                                            {{"pads", Integers{1, 1, 1, 1}}}}};
            },
    };
}

void contribute(Contribution& contribution) {
    const Op forward = conv();
    Op gradient = gradient_of(forward, {"[images, filters, side, side]"},
                              "dX = dY spread back through W; dW = sum of dY * the windows of X; dB = sum of dY");
    gradient.reference = conv_grad_reference;
    gradient.flops = [](const OpCall& call) {
        return ConvLayout(call).flops() * ((call.wants(conv_x) ? 1 : 0) + (call.wants(conv_w) ? 1 : 0));
    };
    contribution.ops.insert(contribution.ops.end(), {forward, gradient});
    add_portable_convolution(contribution);
}

} // namespace
} // namespace lathe::nn

LATHE_MODULE(lathe::nn::contribute)
