// The sizes of a call of conv or conv_grad, which every implementation works from.
#pragma once

#include "layers/window.hpp"

#include <lathe/compute/hardware.hpp>

namespace lathe::nn {

/// Places among the inputs. The gradients of the first three have the same places among conv_grad's outputs.
enum ConvOperand : std::uint8_t { conv_x, conv_w, conv_b, conv_dy };

struct ConvLayout {
    /// Refuses shapes and attributes that do not fit together.
    explicit ConvLayout(const OpCall& call);

    ElementType type;
    bool is_gradient;
    std::size_t rank = 0; ///< Spatial axes.
    std::size_t images = 0;
    std::size_t groups = 1;
    std::size_t group_channels = 0;
    std::size_t group_filters = 0;
    Window window;
    std::string algorithm;
    std::size_t workspace_limit = 0; ///< In bytes.

    [[nodiscard]] std::size_t channels() const { return groups * group_channels; }
    [[nodiscard]] std::size_t filters() const { return groups * group_filters; }
    /// The weights of one filter.
    [[nodiscard]] std::size_t filter_size() const { return group_channels * window.taps(); }
    /// Windows in all the images.
    [[nodiscard]] std::size_t places() const { return images * window.outputs(); }
    [[nodiscard]] Shape output_shape() const { return window.output_shape(images, filters(), rank); }
    [[nodiscard]] double flops() const;
    /// Whether X, W or Y has no elements.
    [[nodiscard]] bool is_empty() const;
    /// Whether each of them has 1 to 2^31 - 1 elements.
    [[nodiscard]] bool suits_libraries() const;
    /// Whether Lathe's own code multiplies matrices, rather than summing each window directly.
    [[nodiscard]] bool uses_gemm() const;
};

/// The Refusal of Lathe's own implementations, which have "direct" and "gemm".
[[nodiscard]] std::optional<std::string> refuses_other_algorithms(const Hardware& hardware, const OpCall& call);

} // namespace lathe::nn
