// The sizes of a call of max_pool, average_pool, lrn or their gradients. Each refuses what does not fit together.
#pragma once

#include "layers/window.hpp"

namespace lathe::nn {

struct PoolLayout {
    explicit PoolLayout(const OpCall& call);

    bool averages;
    bool counts_padding;
    bool column_major; ///< How max_pool's Indices count within a plane.
    Window window;
    Shape output_shape;
    std::size_t planes;

    /// Whether the windows are so large and so few that it is better to loop within one than across several.
    [[nodiscard]] bool has_wide_windows() const;
};

struct LrnLayout {
    explicit LrnLayout(const OpCall& call);

    std::size_t images = 0;
    std::size_t channels = 0;
    std::size_t plane = 0;
    std::size_t below = 0; ///< The neighbours on either side that count.
    std::size_t above = 0;
    double scale = 0; ///< alpha / size.
    double beta;
    double bias;
};

} // namespace lathe::nn
