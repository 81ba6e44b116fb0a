// softmax, log_softmax and their gradients on the CPU, by the formulas in kernels/softmax_grad.cl. A forward op's
// output may be its input.
#include "implementations.hpp"
#include "lanes.hpp"
#include "ops/layouts.hpp"
#include "vector_math.hpp"

#include <lathe/authoring/native_loops.hpp>

#include <omp.h>

#include <algorithm>
#include <array>
#include <limits>

namespace lathe::nn {
namespace {

using namespace authoring;

enum class Mode : std::uint8_t { plain, log, plain_grad, log_grad };

/// Elements that are added up in their own type. Longer sums are of such blocks, in double.
constexpr std::size_t block = 512;
/// Elements that a thread takes at a time, and the most rows among them.
constexpr std::size_t share_size = 2048;
constexpr std::size_t most_rows = 64;
/// Lines along an inner axis that are worked on side by side.
constexpr std::size_t softmax_band = 256;

template <typename T>
constexpr T minus_infinity = -std::numeric_limits<T>::infinity();

/// The three passes over a line, for one element each.
template <typename T, Mode mode>
struct Passes {
    static constexpr bool is_gradient = mode == Mode::plain_grad || mode == Mode::log_grad;

    const T* x;
    const T* dy;
    T* out;
    T* held = out; ///< The exponentials, between the second pass and the third.

    /// The largest x, and dy there.
    struct Peak {
        T largest = minus_infinity<T>;
        T pivot = 0;
    };
    /// What the third pass needs of the sums.
    struct Scaling {
        T factor;
        T mean;
    };

    [[gnu::always_inline]] T exponential(std::size_t i, T largest) const {
        const T power = decay(x[i] - largest);
        if constexpr (mode != Mode::log) {
            held[i] = power;
        }
        return power;
    }
    [[gnu::always_inline]] T weighted(std::size_t i, T power, T pivot) const {
        return mode == Mode::plain_grad ? power * (dy[i] - pivot) : mode == Mode::log_grad ? dy[i] : 0;
    }
    [[gnu::always_inline]] static Scaling scaling(double sum, double weighted_sum) {
        return {static_cast<T>(mode == Mode::log ? std::log(sum) : 1 / sum), static_cast<T>(weighted_sum / sum)};
    }
    [[gnu::always_inline]] void finish(std::size_t i, T largest, T pivot, T factor, T mean) const {
        if constexpr (mode == Mode::plain) {
            out[i] = held[i] * factor;
        } else if constexpr (mode == Mode::log) {
            out[i] = x[i] - largest - factor;
        } else if constexpr (mode == Mode::plain_grad) {
            out[i] = held[i] * factor * (dy[i] - pivot - mean);
        } else {
            out[i] = dy[i] - held[i] * mean;
        }
    }

    // NOLINTBEGIN(clang-analyzer-core.NullDereference): it takes what a lambda captures under OpenMP for null.
    // The same for contiguous elements. The passes that only compute also fetch the inputs `ahead` further on.
    [[gnu::always_inline]] Peak find_peak(std::size_t first, std::size_t end, std::size_t ahead) const {
        Lanes<T> largest(minus_infinity<T>);
        each_lane<T>(first, end, [&](std::size_t i, unsigned lane, bool inside) {
            largest.raise(lane, inside ? x[i] : minus_infinity<T>);
        });
        Peak peak{largest.largest()};
        if constexpr (mode == Mode::plain_grad) {
            Lanes<T> pivots(minus_infinity<T>);
            each_lane<T>(
                first, end,
                [&](std::size_t i, unsigned lane, bool inside) {
                    const T value = inside ? x[i] : 0;
                    const T slope = inside ? dy[i] : minus_infinity<T>;
                    pivots.raise(lane, value == peak.largest ? slope : minus_infinity<T>);
                },
                Ahead(x, ahead));
            peak.pivot = pivots.largest();
        }
        return peak;
    }
    [[gnu::always_inline]] void add_up(std::size_t first, std::size_t end, Peak peak, double& sum, double& weighted_sum,
                                       std::size_t ahead) const {
        for (std::size_t start = first; start < end; start += block) {
            Lanes<T> powers;
            Lanes<T> terms;
            const auto add = [&](std::size_t i, unsigned lane, bool inside) {
                const T power = inside ? exponential(i, peak.largest) : 0;
                powers[lane] += power;
                if constexpr (is_gradient) {
                    terms[lane] += inside ? weighted(i, power, peak.pivot) : 0;
                }
            };
            if constexpr (is_gradient) {
                each_lane<T>(start, std::min(end, start + block), add, Ahead(x, ahead), Ahead(dy, ahead),
                             Ahead(out, 0));
                weighted_sum += terms.sum();
            } else {
                each_lane<T>(start, std::min(end, start + block), add, Ahead(x, ahead), Ahead(out, 0));
            }
            sum += powers.sum();
        }
    }
    [[gnu::always_inline]] void finish(std::size_t first, std::size_t end, Peak peak, Scaling by) const {
        each_inside<T>(first, end, [&](std::size_t i) { finish(i, peak.largest, peak.pivot, by.factor, by.mean); });
    }
    // NOLINTEND(clang-analyzer-core.NullDereference)
};

/// Each pass goes over all the rows before the next begins: the steps for one row wait for each other, and those for
/// several overlap.
template <typename T, Mode mode>
LATHE_VECTORISED void whole_rows(Passes<T, mode> all, std::size_t first, std::size_t count, std::size_t length) {
    const std::size_t start = first * length;
    Passes<T, mode> passes{all.x + start, all.dy + start, all.out + start};
    // Reading the next row where the last one's end was just written would have to wait for that store.
    std::array<T, 2 * share_size> near;
    passes.held = count * length <= near.size() ? near.data() : passes.out;
    std::array<typename Passes<T, mode>::Peak, most_rows> peaks;
    std::array<typename Passes<T, mode>::Scaling, most_rows> scalings;
    for (std::size_t row = 0; row < count; ++row) {
        peaks[row] = passes.find_peak(row * length, (row + 1) * length, count * length);
    }
    for (std::size_t row = 0; row < count; ++row) {
        double sum = 0;
        double weighted = 0;
        passes.add_up(row * length, (row + 1) * length, peaks[row], sum, weighted, count * length);
        scalings[row] = passes.scaling(sum, weighted);
    }
    for (std::size_t row = 0; row < count; ++row) {
        passes.finish(row * length, (row + 1) * length, peaks[row], scalings[row]);
    }
}

template <typename T, Mode mode>
struct Share {
    typename Passes<T, mode>::Peak peak;
    double sum = 0;
    double weighted = 0;
};

/// Takes this thread's share of a row that the threads of the enclosing parallel region work on together.
template <typename T, Mode mode>
LATHE_VECTORISED void shared_row(Passes<T, mode> passes, std::size_t row, std::size_t length, Share<T, mode>* shares) {
    const auto threads = static_cast<std::size_t>(omp_get_num_threads());
    const auto thread = static_cast<std::size_t>(omp_get_thread_num());
    const std::size_t first = row * length + length * thread / threads;
    const std::size_t end = row * length + length * (thread + 1) / threads;
    Share<T, mode> whole;
    shares[thread] = {passes.find_peak(first, end, length)};
#pragma omp barrier
    for (const auto& share : std::span(shares, threads)) {
        whole.peak = share.peak.largest > whole.peak.largest ? share.peak : whole.peak;
    }
    passes.add_up(first, end, whole.peak, shares[thread].sum, shares[thread].weighted, length);
#pragma omp barrier
    for (const auto& share : std::span(shares, threads)) {
        whole.sum += share.sum;
        whole.weighted += share.weighted;
    }
    passes.finish(first, end, whole.peak, passes.scaling(whole.sum, whole.weighted));
#pragma omp barrier
}

/// `width` neighbouring lines, whose elements lie `stride` apart.
template <typename T, Mode mode>
LATHE_VECTORISED void columns(Passes<T, mode> passes, std::size_t first, std::size_t width, std::size_t length,
                              std::size_t stride) {
    const std::size_t end = first + length * stride;
    std::array<T, softmax_band> largest;
    std::array<T, softmax_band> pivots;
    std::array<double, softmax_band> sums;
    std::array<double, softmax_band> weighted;
    for (std::size_t i = 0; i < width; ++i) {
        largest[i] = minus_infinity<T>;
        pivots[i] = 0;
        sums[i] = weighted[i] = 0;
    }
    for (std::size_t row = first; row < end; row += stride) {
#pragma omp simd
        for (std::size_t i = 0; i < width; ++i) {
            const T value = passes.x[row + i];
            const T slope = mode == Mode::plain_grad ? passes.dy[row + i] : 0;
            pivots[i] = value > largest[i] ? slope : pivots[i];
            largest[i] = value > largest[i] ? value : largest[i];
        }
    }
    for (std::size_t row = first; row < end; row += stride) {
#pragma omp simd
        for (std::size_t i = 0; i < width; ++i) {
            const T power = passes.exponential(row + i, largest[i]);
            sums[i] += power;
            weighted[i] += passes.weighted(row + i, power, pivots[i]);
        }
    }
    std::array<typename Passes<T, mode>::Scaling, softmax_band> scalings;
    for (std::size_t i = 0; i < width; ++i) {
        scalings[i] = passes.scaling(sums[i], weighted[i]);
    }
    for (std::size_t row = first; row < end; row += stride) {
#pragma omp simd
        for (std::size_t i = 0; i < width; ++i) {
            passes.finish(row + i, largest[i], pivots[i], scalings[i].factor, scalings[i].mean);
        }
    }
}

template <typename T, Mode mode>
void run_lines(const Lines& lines, Passes<T, mode> passes) {
    const bool parallel = lines.count() * lines.length >= parallel_elements;
    const auto threads = static_cast<std::size_t>(omp_get_max_threads());
    if (lines.inner > 1) {
        const std::size_t bands = divide_up(lines.inner, softmax_band);
        for_blocks(lines.outer * bands, 1, parallel, [&](std::size_t index, std::size_t) {
            const std::size_t column = index % bands * softmax_band;
            columns(passes, index / bands * lines.length * lines.inner + column,
                    std::min(softmax_band, lines.inner - column), lines.length, lines.inner);
        });
    } else if (lines.length >= parallel_elements && lines.outer < threads) {
        std::vector<Share<T, mode>> shares(threads);
#pragma omp parallel
        for (std::size_t row = 0; row < lines.outer; ++row) {
            shared_row(passes, row, lines.length, shares.data());
        }
    } else {
        for_blocks(lines.outer, std::min(divide_up(share_size, lines.length), most_rows), parallel,
                   [&](std::size_t first, std::size_t end) { whole_rows(passes, first, end - first, lines.length); });
    }
}

template <Mode mode>
void add_mode(Contribution& contribution, const std::string& op) {
    add_native(contribution, op, []<typename T>(T, const OpCall& call) {
        return plan_from([lines = softmax_lines(call)](const Queue&, Buffers inputs, Buffers outputs) {
            run_lines(lines, Passes<T, mode>{elements<T>(*inputs.front()), elements<T>(*inputs.back()),
                                             elements<T>(*outputs[0])});
        });
    });
}

} // namespace

void add_native_softmax(Contribution& contribution) {
    add_mode<Mode::plain>(contribution, "softmax");
    add_mode<Mode::log>(contribution, "log_softmax");
    add_mode<Mode::plain_grad>(contribution, "softmax_grad");
    add_mode<Mode::log_grad>(contribution, "log_softmax_grad");
}

} // namespace lathe::nn
