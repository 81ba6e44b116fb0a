#include "window_runs.hpp"

#include <algorithm>

namespace lathe::nn {

WindowBlocks::WindowBlocks(const Window& window, std::size_t block_size)
    : window_(window), block_size_(std::max<std::size_t>(std::min(block_size, window.outputs()), 1)) {
    const Axis& width = window.width;
    const auto first_reaching = [&](int at, int tap) {
        const int distance = at - width.input_at(0, tap);
        return distance <= 0 ? 0 : (distance - 1) / width.stride + 1;
    };
    for (int tap = 0; tap < width.kernel; ++tap) {
        columns_.emplace_back(first_reaching(0, tap), first_reaching(width.input, tap));
    }
}

Block WindowBlocks::operator[](std::size_t index) {
    const auto first = static_cast<int>(index * block_size_);
    const auto end = static_cast<int>(std::min((index + 1) * block_size_, window_.outputs()));
    if (held_ != index) {
        held_ = index;
        runs_.clear();
        const int width = window_.width.output;
        for (int row = first / width; row * width < end; ++row) {
            add_row(row, std::max(first - row * width, 0), std::min(end - row * width, width), row * width - first);
        }
    }
    return {static_cast<std::size_t>(first), static_cast<std::size_t>(end - first),
            static_cast<std::size_t>(window_.width.stride), runs_};
}

/// The columns from `begin` to `end` of a row whose column 0 would be the block's `output`.
void WindowBlocks::add_row(int row, int begin, int end, int output) {
    const auto& [depth, height, width] = window_;
    for (int tap_z = 0; tap_z < depth.kernel; ++tap_z) {
        const int z = depth.input_at(row / height.output, tap_z);
        for (int tap_y = 0; tap_y < height.kernel && depth.holds(z); ++tap_y) {
            const int y = height.input_at(row % height.output, tap_y);
            for (int tap_x = 0; tap_x < width.kernel && height.holds(y); ++tap_x) {
                const int from = std::max(begin, columns_[tap_x].first);
                const int to = std::min(end, columns_[tap_x].second);
                if (from < to) {
                    const int tap = (tap_z * height.kernel + tap_y) * width.kernel + tap_x;
                    const int input = (z * height.input + y) * width.input + width.input_at(from, tap_x);
                    runs_.push_back({static_cast<std::uint32_t>(tap), static_cast<std::uint32_t>(input),
                                     static_cast<std::uint32_t>(output + from), static_cast<std::uint32_t>(to - from)});
                }
            }
        }
    }
}

} // namespace lathe::nn
