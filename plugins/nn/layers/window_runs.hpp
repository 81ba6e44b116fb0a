// For loops on the CPU: cuts the work of a sliding window into runs that need no test for padding, and so vectorise.
#pragma once

#include "window.hpp"

#include <span>

namespace lathe::nn {

/// `count` neighbouring outputs, and what one tap of their windows reads: inputs that lie the width's stride apart.
struct Run {
    std::uint32_t tap;
    std::uint32_t input;  ///< The first, within its plane.
    std::uint32_t output; ///< The first, within its block.
    std::uint32_t count;
};

/// A stretch of one plane's outputs. The runs of any one output come in the order of its taps.
struct Block {
    std::size_t first = 0;
    std::size_t size = 0;
    std::size_t stride = 1;
    std::span<const Run> runs;
};

/// Each thread needs its own copy.
class WindowBlocks {
public:
    WindowBlocks(const Window& window, std::size_t block_size);

    [[nodiscard]] std::size_t count() const { return (window_.outputs() + block_size_ - 1) / block_size_; }
    [[nodiscard]] std::size_t block_size() const { return block_size_; }
    /// Valid until the next call. Asking for the same one again costs nothing.
    [[nodiscard]] Block operator[](std::size_t index);

private:
    void add_row(int row, int begin, int end, int output);

    Window window_;
    std::size_t block_size_;
    std::vector<std::pair<int, int>> columns_; ///< For each tap along the width, the outputs for which it is inside.
    std::optional<std::size_t> held_;
    std::vector<Run> runs_;
};

/// Calls `visit(tap, output, input)` for each element of each run. The usual strides get loops of their own, in which
/// they are constants. No two elements of a run may write the same place.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_tap(const Block& block, const Visit& visit) {
    const auto with_stride = [&](std::size_t stride) __attribute__((always_inline)) {
        for (const Run run : block.runs) {
            const std::size_t count = run.count;
#pragma omp simd
            for (std::size_t i = 0; i < count; ++i) {
                visit(run.tap, run.output + i, run.input + i * stride);
            }
        }
    };
    if (block.stride == 1) {
        with_stride(1);
    } else if (block.stride == 2) {
        with_stride(2);
    } else {
        with_stride(block.stride);
    }
}

} // namespace lathe::nn
