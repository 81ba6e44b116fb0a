// Pooling on the CPU. The vector lanes take neighbouring windows, and go through their taps together.
#include "layers/window_runs.hpp"
#include "layout.hpp"
#include "parts.hpp"

#include <lathe/authoring/native_loops.hpp>
#include <lathe/authoring/plans.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lathe::nn {
namespace {

using namespace authoring;

constexpr std::size_t block_size = 4096;

template <typename T>
constexpr T minus_infinity = -std::numeric_limits<T>::infinity();

/// An offset in a plane, as wide as T so that the two share vector lanes.
template <typename T>
using Offset = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;

template <typename T>
LATHE_VECTORISED void find_maxima(const Block& block, const T* x, T* y) {
    std::fill_n(y, block.size, minus_infinity<T>);
    for_each_tap(block, [=](std::size_t /*tap*/, std::size_t output, std::size_t input) {
        const T larger = x[input] > y[output] ? x[input] : y[output];
        y[output] = std::isnan(x[input]) ? x[input] : larger;
    });
}

/// NaN beats every number, and of two equals the earlier wins. A window of nothing but padding has the winner -1.
template <typename T>
LATHE_VECTORISED void find_winners(const Block& block, const T* x, T* y, Offset<T>* winners) {
    std::fill_n(y, block.size, minus_infinity<T>);
    std::fill_n(winners, block.size, -1);
    for_each_tap(block, [=](std::size_t /*tap*/, std::size_t output, std::size_t input) {
        const T value = x[input];
        const T best = y[output];
        const Offset<T> winner = winners[output];
        const bool beats = (winner < 0) | (!(value <= best) & !std::isnan(best));
        y[output] = beats ? value : best;
        winners[output] = beats ? static_cast<Offset<T>>(input) : winner;
    });
}

template <typename T>
LATHE_VECTORISED void find_averages(const Block& block, const T* x, const T* divisors, T* y) {
    std::fill_n(y, block.size, T{0});
    for_each_tap(block, [=](std::size_t /*tap*/, std::size_t output, std::size_t input) { y[output] += x[input]; });
    std::transform(y, y + block.size, divisors, y, std::divides<>());
}

template <typename T>
LATHE_VECTORISED void spread_averages(const Block& block, const T* dy, const T* divisors, T* shares, T* dx) {
    std::transform(dy, dy + block.size, divisors, shares, std::divides<>());
    for_each_tap(block,
                 [=](std::size_t /*tap*/, std::size_t output, std::size_t input) { dx[input] += shares[output]; });
}

/// The taps of one window that lie inside, along one axis.
struct Inside {
    int first = 0; ///< The first one's coordinate.
    int count = 0;
    int counted = 0; ///< What an average divides by.

    Inside(const Axis& axis, int output, bool counts_padding) {
        const int start = axis.input_at(output, 0);
        const auto taps_before = [&](int end) {
            return std::min((std::max(end - start, 0) + axis.dilation - 1) / axis.dilation, axis.kernel);
        };
        first = start + taps_before(0) * axis.dilation;
        count = taps_before(axis.input) - taps_before(0);
        counted = counts_padding ? taps_before(axis.input + axis.after) : count;
    }
};

/// One window on its own, for wide ones: there the lanes take neighbouring taps.
struct Box {
    Inside z;
    Inside y;
    Inside x;

    Box(const PoolLayout& p, std::size_t output)
        : z(p.window.depth, static_cast<int>(output) / p.window.width.output / p.window.height.output,
            p.counts_padding),
          y(p.window.height, static_cast<int>(output) / p.window.width.output % p.window.height.output,
            p.counts_padding),
          x(p.window.width, static_cast<int>(output) % p.window.width.output, p.counts_padding) {}

    [[nodiscard]] int divisor() const { return z.counted * y.counted * x.counted; }

    /// Calls `visit` with the offset of each row's first element.
    template <typename Visit>
    [[gnu::always_inline]] void for_each_row(const Window& window, const Visit& visit) const {
        for (int i = 0; i < z.count; ++i) {
            for (int j = 0; j < y.count; ++j) {
                const int row =
                    (z.first + i * window.depth.dilation) * window.height.input + y.first + j * window.height.dilation;
                visit(row * window.width.input + x.first);
            }
        }
    }
};

template <typename T>
LATHE_VECTORISED double sum_of(const Box& box, const Window& window, const T* x) {
    double total = 0;
    box.for_each_row(
        window, [&](int first) __attribute__((always_inline)) {
            double sum = 0;
#pragma omp simd reduction(+ : sum)
            for (int i = 0; i < box.x.count; ++i) {
                sum += x[first + i * window.width.dilation];
            }
            total += sum;
        });
    return total;
}

template <typename T>
int winner_of(const Box& box, const Window& window, const T* x) {
    int winner = -1;
    T best = minus_infinity<T>;
    box.for_each_row(window, [&](int first) {
        for (int i = 0, at = first; i < box.x.count; ++i, at += window.width.dilation) {
            if (winner < 0 || (!(x[at] <= best) && !std::isnan(best))) {
                winner = at;
                best = x[at];
            }
        }
    });
    return winner;
}

template <typename T>
class NativePool final : public Plan {
public:
    explicit NativePool(const OpCall& call)
        : p_(call), in_(p_.window.inputs()), out_(p_.window.outputs()), is_wide_(p_.has_wide_windows()),
          blocks_(p_.window, block_size), divisors_(p_.averages ? out_ : 0) {
        for (std::size_t output = 0; output < divisors_.size(); ++output) {
            divisors_[output] = static_cast<T>(Box(p_, output).divisor());
        }
    }

    void run(const Queue& /*queue*/, Buffers inputs, Buffers outputs) override {
        const T* const x = elements<T>(*inputs[0]);
        T* const result = elements<T>(*outputs[0]);
        auto* const indices = outputs.size() > 1 ? elements<std::int64_t>(outputs[1]) : nullptr;
#pragma omp parallel if (p_.planes * in_ >= parallel_elements)
        {
            Lane lane{blocks_, std::vector<T>(blocks_.block_size()), std::vector<Offset<T>>(blocks_.block_size())};
            // In the gradient, neighbouring blocks add to the same elements, so a thread takes whole planes.
            const bool is_gradient = inputs.size() > 1;
            const std::size_t tasks = p_.planes * (is_gradient ? 1 : blocks_.count());
#pragma omp for
            for (std::size_t task = 0; task < tasks; ++task) {
                if (is_gradient) {
                    backward(lane, x + task * in_, elements<T>(*inputs[1]) + task * out_, result + task * in_);
                } else {
                    forward(lane, block_of(lane, task / p_.planes), task % p_.planes, x, result, indices);
                }
            }
        }
    }

private:
    /// What a thread works with.
    struct Lane {
        WindowBlocks blocks;
        std::vector<T> values;
        std::vector<Offset<T>> winners;
    };

    [[nodiscard]] Block block_of(Lane& lane, std::size_t index) const {
        const std::size_t first = index * blocks_.block_size();
        return is_wide_ ? Block{first, std::min(blocks_.block_size(), out_ - first)} : lane.blocks[index];
    }

    void contest(Lane& lane, const Block& block, const T* x, T* y) const {
        if (!is_wide_) {
            find_winners(block, x, y, lane.winners.data());
            return;
        }
        for (std::size_t i = 0; i < block.size; ++i) {
            lane.winners[i] = winner_of(Box(p_, block.first + i), p_.window, x);
            y[i] = lane.winners[i] < 0 ? minus_infinity<T> : x[lane.winners[i]];
        }
    }

    [[nodiscard]] std::int64_t index_of(std::size_t plane, std::int64_t winner) const {
        const auto& [depth, height, width] = p_.window;
        if (winner >= 0 && p_.column_major) {
            const std::int64_t row = winner / width.input;
            winner = (winner % width.input * height.input + row % height.input) * depth.input + row / height.input;
        }
        return winner < 0 ? -1 : static_cast<std::int64_t>(plane * in_) + winner;
    }

    void forward(Lane& lane, const Block& block, std::size_t plane, const T* x, T* y, std::int64_t* indices) const {
        x += plane * in_;
        y += plane * out_ + block.first;
        if (p_.averages && is_wide_) {
            for (std::size_t i = 0; i < block.size; ++i) {
                y[i] = static_cast<T>(sum_of(Box(p_, block.first + i), p_.window, x) / divisors_[block.first + i]);
            }
        } else if (p_.averages) {
            find_averages(block, x, &divisors_[block.first], y);
        } else if (indices == nullptr && !is_wide_) {
            find_maxima(block, x, y);
        } else {
            contest(lane, block, x, y);
            for (std::size_t i = 0; i < block.size && indices != nullptr; ++i) {
                indices[plane * out_ + block.first + i] = index_of(plane, lane.winners[i]);
            }
        }
    }

    void spread_wide(std::size_t output, T share, T* dx) const {
        const Box box(p_, output);
        box.for_each_row(p_.window, [&](int first) {
            for (int i = 0; i < box.x.count; ++i) {
                dx[first + i * p_.window.width.dilation] += share;
            }
        });
    }

    void backward(Lane& lane, const T* x, const T* dy, T* dx) const {
        std::fill_n(dx, in_, T{0});
        for (std::size_t index = 0; index < blocks_.count(); ++index) {
            const Block block = block_of(lane, index);
            if (p_.averages && is_wide_) {
                for (std::size_t output = block.first; output < block.first + block.size; ++output) {
                    spread_wide(output, dy[output] / divisors_[output], dx);
                }
            } else if (p_.averages) {
                spread_averages(block, dy + block.first, &divisors_[block.first], lane.values.data(), dx);
            } else {
                contest(lane, block, x, lane.values.data());
                for (std::size_t i = 0; i < block.size; ++i) {
                    if (lane.winners[i] >= 0) {
                        dx[lane.winners[i]] += dy[block.first + i];
                    }
                }
            }
        }
    }

    PoolLayout p_;
    std::size_t in_; ///< The elements of a plane.
    std::size_t out_;
    bool is_wide_;
    WindowBlocks blocks_;
    std::vector<T> divisors_; ///< For each window of a plane.
};

} // namespace

void add_native_pools(Contribution& contribution) {
    for (const char* op : {"max_pool", "max_pool_grad", "average_pool", "average_pool_grad"}) {
        contribution.implementations.push_back(
            {op, "openmp", "native", 0, refuses_nothing, make_real_plan<NativePool>});
    }
}

} // namespace lathe::nn
