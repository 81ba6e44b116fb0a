// Pooling in f64: lists the elements of each window, then looks at them in every plane.
#include "layout.hpp"
#include "parts.hpp"

#include <cmath>

namespace lathe::nn {
namespace {

struct Members {
    std::vector<std::size_t> offsets; ///< Within a plane, in row-major order.
    double divisor = 1;
};

/// The coordinates that a window covers along one axis. Multiplies `divisor` by its share.
std::vector<std::size_t> covered(const Axis& axis, std::size_t place, bool counts_padding, double& divisor) {
    std::vector<std::size_t> inside;
    int padded = 0;
    for (int tap = 0; tap < axis.kernel; ++tap) {
        const int at = static_cast<int>(place) * axis.stride + tap * axis.dilation;
        padded += at < axis.before + axis.input + axis.after ? 1 : 0;
        if (at >= axis.before && at < axis.before + axis.input) {
            inside.push_back(at - axis.before);
        }
    }
    divisor *= counts_padding ? padded : static_cast<double>(inside.size());
    return inside;
}

Members members_of(const PoolLayout& layout, std::size_t output) {
    const auto& [depth, height, width] = layout.window;
    Members members;
    const auto zs = covered(depth, output / width.output / height.output, layout.counts_padding, members.divisor);
    const auto ys = covered(height, output / width.output % height.output, layout.counts_padding, members.divisor);
    const auto xs = covered(width, output % width.output, layout.counts_padding, members.divisor);
    for (const std::size_t z : zs) {
        for (const std::size_t y : ys) {
            for (const std::size_t x : xs) {
                members.offsets.push_back((z * height.input + y) * width.input + x);
            }
        }
    }
    return members;
}

/// The first NaN, or else the first of the largest.
std::size_t winner_among(const Members& members, const double* x) {
    std::size_t winner = members.offsets.front();
    for (const std::size_t offset : members.offsets) {
        if (std::isnan(x[offset])) {
            return offset;
        }
        winner = x[offset] > x[winner] ? offset : winner;
    }
    return winner;
}

/// Calls `visit(members, where the plane of X starts, the offset in Y)`. A few planes at a time stay in the cache.
template <typename Visit>
void for_each_window(const PoolLayout& layout, const Visit& visit) {
    constexpr std::size_t together = 16;
    const std::size_t planes = layout.window.outputs() > 0 ? layout.planes : 0;
#pragma omp parallel for if (planes * layout.window.outputs() > 100'000)
    for (std::size_t first = 0; first < planes; first += together) {
        for (std::size_t output = 0; output < layout.window.outputs(); ++output) {
            const Members members = members_of(layout, output);
            for (std::size_t plane = first; plane < std::min(first + together, planes); ++plane) {
                visit(members, plane * layout.window.inputs(), plane * layout.window.outputs() + output);
            }
        }
    }
}

std::size_t column_major(const Window& window, std::size_t offset) {
    const std::size_t row = offset / window.width.input;
    return (offset % window.width.input * window.height.input + row % window.height.input) * window.depth.input +
           row / window.height.input;
}

} // namespace

std::vector<HostTensor> pool_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const PoolLayout layout(call);
    const double* const x = inputs[0]->values<double>().data();
    std::vector<double> y(call.outputs[0].size(), -HUGE_VAL);
    if (layout.averages) {
        y.assign(y.size(), 0);
    }
    std::vector<double> indices(layout.averages ? 0 : y.size(), -1);
    for_each_window(layout, [&](const Members& members, std::size_t plane, std::size_t output) {
        if (layout.averages) {
            for (const std::size_t offset : members.offsets) {
                y[output] += x[plane + offset];
            }
            y[output] /= members.divisor;
        } else if (!members.offsets.empty()) {
            const std::size_t winner = winner_among(members, x + plane);
            y[output] = x[plane + winner];
            indices[output] =
                static_cast<double>(plane + (layout.column_major ? column_major(layout.window, winner) : winner));
        }
    });
    std::vector outputs{HostTensor::from<double>(layout.output_shape, y)};
    if (!layout.averages) {
        outputs.push_back(HostTensor::from<double>(layout.output_shape, indices));
    }
    return outputs;
}

std::vector<HostTensor> pool_grad_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const PoolLayout layout(call);
    const double* const x = inputs[0]->values<double>().data();
    const std::span<const double> dy = inputs[1]->values<double>();
    std::vector<double> dx(inputs[0]->size());
    for_each_window(layout, [&](const Members& members, std::size_t plane, std::size_t output) {
        if (layout.averages) {
            for (const std::size_t offset : members.offsets) {
                dx[plane + offset] += dy[output] / members.divisor;
            }
        } else if (!members.offsets.empty()) {
            dx[plane + winner_among(members, x + plane)] += dy[output];
        }
    });
    return {HostTensor::from<double>(inputs[0]->shape(), dx)};
}

} // namespace lathe::nn
