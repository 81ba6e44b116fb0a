#include "layout.hpp"

#include <lathe/authoring/shape_rules.hpp>

#include <fmt/core.h>

#include <climits>

namespace lathe::nn {

using namespace authoring;

ConvLayout::ConvLayout(const OpCall& call)
    : type(call.type()), is_gradient(call.inputs.size() > conv_dy), rank(spatial_rank(call)),
      algorithm(call.attribute<std::string>("algorithm")) {
    const TensorSpec& x = call.input(conv_x);
    const TensorSpec& w = call.input(conv_w);
    if (w.shape.size() != x.shape.size()) {
        refuse("W", fmt::format("have {} dimensions like X", x.shape.size()), to_string(w));
    }
    const auto group = call.attribute<std::int64_t>("group");
    if (group < 1 || group > longest_plane || x.shape[1] % group != 0 || w.shape[0] % group != 0) {
        refuse("group", fmt::format("divide the {} channels of X and the {} filters of W", x.shape[1], w.shape[0]),
               std::to_string(group));
    }
    images = x.shape[0];
    groups = group;
    group_channels = x.shape[1] / groups;
    group_filters = w.shape[0] / groups;
    if (w.shape[1] != group_channels) {
        refuse("W", fmt::format("have {} in dimension 1, the channels of X over group", group_channels), to_string(w));
    }
    const Integers kernel(w.shape.begin() + 2, w.shape.end());
    if (element_count({kernel.begin(), kernel.end()}) == 0) {
        refuse("W", "have at least one tap along each spatial axis", to_string(w));
    }
    if (w.size() > longest_plane || w.shape[0] > longest_plane) {
        refuse("W", "have at most 2^30 elements", to_string(w));
    }
    if (const auto& given = call.attribute<Integers>("kernel_shape"); !given.empty() && given != kernel) {
        refuse("kernel_shape", fmt::format("be {} as in W, or be left out", to_string(Attribute(kernel))),
               to_string(Attribute(given)));
    }
    require_shape(call, conv_b, "B", {filters()});
    window = window_of(call, kernel);
    const auto limit = call.attribute<std::int64_t>("workspace_limit");
    if (limit < 0) {
        refuse("workspace_limit", "be a number of bytes, 0 or more", std::to_string(limit));
    }
    workspace_limit = limit;
}

double ConvLayout::flops() const {
    return 2 * static_cast<double>(places()) * static_cast<double>(filters() * filter_size());
}

bool ConvLayout::is_empty() const {
    return places() == 0 || window.inputs() == 0 || filters() == 0 || channels() == 0;
}

bool ConvLayout::suits_libraries() const {
    return !is_empty() && std::max(images * channels() * window.inputs(), places() * filters()) <= INT_MAX;
}

bool ConvLayout::uses_gemm() const {
    // Unfolding a window pays only when several filters use it, and a product needs some columns to be quick.
    constexpr std::size_t least_filters = 4;
    constexpr std::size_t least_columns = 64;
    const std::size_t column_bytes = (groups * filter_size() + filters()) * size_of(type);
    const bool pays = group_filters >= least_filters && workspace_limit >= least_columns * column_bytes;
    return !is_empty() && (algorithm == "gemm" || (algorithm == "auto" && pays));
}

std::optional<std::string> refuses_other_algorithms(const Hardware& /*hardware*/, const OpCall& call) {
    const auto& algorithm = call.attribute<std::string>("algorithm");
    if (algorithm != "auto" && algorithm != "direct" && algorithm != "gemm") {
        return "it has the algorithms direct and gemm, but not " + algorithm;
    }
    return std::nullopt;
}

} // namespace lathe::nn
