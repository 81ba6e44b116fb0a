#include "window.hpp"

#include <lathe/authoring/shape_rules.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::nn {
namespace {

using authoring::refuse;

void require_list(const Integers& list, std::string_view name, std::size_t count, std::int64_t least,
                  const TensorSpec& x) {
    if (list.size() != count) {
        refuse(name, fmt::format("have {} {} for X of {}", count, count == 1 ? "number" : "numbers", to_string(x)),
               to_string(Attribute(list)));
    }
    if (std::ranges::any_of(list, [&](std::int64_t value) { return value < least || value > longest_plane; })) {
        refuse(name, fmt::format("hold numbers from {} to 2^30", least), to_string(Attribute(list)));
    }
}

/// An empty list stands for `least` throughout.
Integers list_of(const OpCall& call, std::string_view name, std::size_t count, std::int64_t least) {
    Integers list = call.attribute<Integers>(name);
    list.resize(list.empty() ? count : list.size(), least);
    require_list(list, name, count, least, call.input(0));
    return list;
}

} // namespace

std::vector<Axis> Window::axes(std::size_t rank) const {
    std::vector all{depth, height, width};
    all.erase(all.begin(), all.end() - static_cast<std::ptrdiff_t>(rank));
    return all;
}

Shape Window::output_shape(std::size_t images, std::size_t channels, std::size_t rank) const {
    Shape shape{images, channels};
    for (const Axis& axis : axes(rank)) {
        shape.push_back(axis.output);
    }
    return shape;
}

std::vector<AttributeInfo> window_attributes(std::string kernel_shape_help) {
    return {{"kernel_shape", std::move(kernel_shape_help), Integers{}},
            {"strides", "From one window to the next, for each spatial axis; 1 when empty", Integers{}},
            {"pads", "The padding before each spatial axis, then after each; 0 when empty", Integers{}},
            {"dilations", "From one tap to the next, for each spatial axis; 1 when empty", Integers{}},
            {"auto_pad",
             "SAME pads so that there are size / stride outputs, rounded up; UPPER puts an odd one at the end",
             std::string("NOTSET"),
             {"NOTSET", "SAME_UPPER", "SAME_LOWER", "VALID"}}};
}

std::size_t spatial_rank(const OpCall& call) {
    const TensorSpec& x = call.input(0);
    if (x.shape.size() < 3 || x.shape.size() > 5) {
        refuse("X", "be [images, channels] and one to three spatial axes", to_string(x));
    }
    return x.shape.size() - 2;
}

Window window_of(const OpCall& call, const Integers& kernel, bool rounds_up) {
    const TensorSpec& x = call.input(0);
    const std::size_t rank = spatial_rank(call);
    require_list(kernel, "kernel_shape", rank, 1, x);
    const Integers strides = list_of(call, "strides", rank, 1);
    const Integers dilations = list_of(call, "dilations", rank, 1);
    const Integers pads = list_of(call, "pads", 2 * rank, 0);
    const auto& auto_pad = call.attribute<std::string>("auto_pad");
    if (auto_pad != "NOTSET" && std::ranges::max(pads) > 0) {
        refuse("pads", "be left out when auto_pad is " + auto_pad, to_string(Attribute(pads)));
    }

    std::vector<Axis> axes(3 - rank);
    std::int64_t padded_plane = 1;
    std::int64_t taps = 1;
    for (std::size_t index = 0; index < rank; ++index) {
        const auto input = static_cast<std::int64_t>(x.shape[2 + index]);
        const std::int64_t stride = strides[index];
        const std::int64_t span = (kernel[index] - 1) * dilations[index] + 1;
        std::int64_t before = pads[index];
        std::int64_t after = pads[rank + index];
        if (auto_pad.starts_with("SAME") && input > 0) {
            const std::int64_t total = std::max<std::int64_t>((input - 1) / stride * stride + span - input, 0);
            before = auto_pad == "SAME_UPPER" ? total / 2 : total - total / 2;
            after = total - before;
        }
        const std::int64_t padded = before + input + after;
        const auto given = [&] {
            return fmt::format("{}, padded to {} along axis {}", to_string(x), padded, 2 + index);
        };
        padded_plane *= std::clamp<std::int64_t>(padded, 1, longest_plane + 1);
        if (padded_plane > longest_plane) {
            refuse("X", "have at most 2^30 elements in a channel, with its padding", given());
        }
        taps *= kernel[index];
        if (span > longest_plane || taps > longest_plane) {
            refuse("kernel_shape", "span at most 2^30 elements", to_string(Attribute(kernel)));
        }
        const bool overhangs = rounds_up && auto_pad == "NOTSET";
        const std::int64_t room = padded - span + (overhangs ? stride - 1 : 0);
        if (room < 0 && input > 0) {
            refuse("X", fmt::format("have room for a window that spans {}", span), given());
        }
        std::int64_t output = room < 0 ? 0 : room / stride + 1;
        if (overhangs && output > 0 && (output - 1) * stride >= before + input) {
            --output; // It would start in the padding at the end.
        }
        const auto narrow = [](std::int64_t value) { return static_cast<int>(value); };
        axes.push_back({narrow(input), narrow(output), narrow(kernel[index]), narrow(stride), narrow(dilations[index]),
                        narrow(before), narrow(after)});
    }
    return {axes[0], axes[1], axes[2]};
}

} // namespace lathe::nn
