// A window that slides over one to three spatial axes, as ONNX's Conv, MaxPool and AveragePool describe it.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::nn {

using Integers = std::vector<std::int64_t>;

/// The most that an axis with its padding, or one channel of a tensor, may hold. Offsets in them fit 32 bits.
inline constexpr std::int64_t longest_plane = std::int64_t{1} << 30;

/// Laid out like its namesake in kernels/window.h.
struct Axis {
    int input = 1;
    int output = 1;
    int kernel = 1;
    int stride = 1;
    int dilation = 1;
    int before = 0; ///< The padding.
    int after = 0;

    /// From a window's first tap to its last, inclusive.
    [[nodiscard]] int span() const { return (kernel - 1) * dilation + 1; }
    /// Where a tap of the window of output `place` lies. In the padding, that is outside [0, input).
    [[nodiscard]] int input_at(int place, int tap) const { return place * stride + tap * dilation - before; }
    [[nodiscard]] bool holds(int at) const { return at >= 0 && at < input; }
};

/// With fewer than three spatial axes, the first have size 1. Laid out like its namesake in kernels/window.h.
struct Window {
    Axis depth;
    Axis height;
    Axis width;

    [[nodiscard]] std::size_t inputs() const { return product(&Axis::input); }
    [[nodiscard]] std::size_t outputs() const { return product(&Axis::output); }
    [[nodiscard]] std::size_t taps() const { return product(&Axis::kernel); }
    /// The last `rank` axes.
    [[nodiscard]] std::vector<Axis> axes(std::size_t rank) const;
    /// [images, channels, the outputs along each of the last `rank` axes].
    [[nodiscard]] Shape output_shape(std::size_t images, std::size_t channels, std::size_t rank) const;

private:
    [[nodiscard]] std::size_t product(int Axis::*size) const {
        return static_cast<std::size_t>(depth.*size) * static_cast<std::size_t>(height.*size) *
               static_cast<std::size_t>(width.*size);
    }
};

/// auto_pad, dilations, kernel_shape, pads and strides.
[[nodiscard]] std::vector<AttributeInfo> window_attributes(std::string kernel_shape_help);

/// Refuses an X, the call's first input, that has not one to three spatial axes.
[[nodiscard]] std::size_t spatial_rank(const OpCall& call);

/// The window of `kernel` over X. Refuses attributes that do not fit. With `rounds_up`, a last window may overhang.
[[nodiscard]] Window window_of(const OpCall& call, const Integers& kernel, bool rounds_up = false);

} // namespace lathe::nn
