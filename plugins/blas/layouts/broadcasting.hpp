// Two operands that are broadcast to one shape, with the dimensions that move together joined.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::blas {

struct BroadcastAxis {
    std::uint64_t extent = 1;
    std::uint64_t a_stride = 0;
    std::uint64_t b_stride = 0;
};

struct Broadcasting {
    TensorSpec output;
    BroadcastAxis row;                ///< The last dimension. Its strides are 0 or 1.
    std::vector<BroadcastAxis> outer; ///< The others, the fastest first.

    /// Refuses shapes that do not broadcast.
    explicit Broadcasting(const OpCall& call);

    /// Where a row starts in the two operands.
    [[nodiscard]] std::pair<std::size_t, std::size_t> start_of(std::size_t row_index) const;
};

} // namespace lathe::blas
