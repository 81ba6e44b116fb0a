#include "layout.hpp"

#include <lathe/authoring/shape_rules.hpp>

#include <algorithm>

namespace lathe::nn {

using authoring::refuse;

PoolLayout::PoolLayout(const OpCall& call)
    : averages(call.attributes.contains("count_include_pad")),
      counts_padding(averages && call.is_on("count_include_pad")),
      column_major(!averages && call.is_on("storage_order")),
      window(window_of(call, call.attribute<Integers>("kernel_shape"), call.is_on("ceil_mode"))),
      output_shape(window.output_shape(call.input(0).shape[0], call.input(0).shape[1], spatial_rank(call))),
      planes(output_shape[0] * output_shape[1]) {}

bool PoolLayout::has_wide_windows() const {
    return window.taps() >= 32 && window.width.kernel >= 4 && (window.width.output < 4 || window.width.stride >= 8);
}

LrnLayout::LrnLayout(const OpCall& call) : beta(call.attribute<double>("beta")), bias(call.attribute<double>("bias")) {
    const TensorSpec& x = call.input(0);
    if (x.shape.size() < 2 || x.shape[1] > longest_plane) {
        refuse("X", "be [images, channels, ...] with at most 2^30 channels", to_string(x));
    }
    const auto size = call.attribute<std::int64_t>("size");
    if (size < 1) {
        refuse("size", "be given, as a number of channels from 1 up", std::to_string(size));
    }
    images = x.shape[0];
    channels = x.shape[1];
    plane = element_count({x.shape.begin() + 2, x.shape.end()});
    below = std::min<std::size_t>((size - 1) / 2, channels);
    above = std::min<std::size_t>(size / 2, channels);
    scale = call.attribute<double>("alpha") / static_cast<double>(size);
}

} // namespace lathe::nn
