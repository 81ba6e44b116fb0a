// layer_norm and its gradient on the CPU. A thread takes a few rows at a time, and finds all their moments before it
// writes any: the steps for one row wait for each other, and those for several overlap. Y may be X.
#include "implementations.hpp"
#include "lanes.hpp"
#include "moments.hpp"

#include <lathe/authoring/native_loops.hpp>

#include <omp.h>

#include <utility>

namespace lathe::nn {
namespace {

using namespace authoring;

constexpr std::size_t most_norm_rows = RowMoments::capacity;

/// As many as stay in the nearest cache, and at least one.
std::size_t rows_at_once(std::size_t length) {
    constexpr std::size_t cached_elements = 2048;
    return std::clamp<std::size_t>(cached_elements / std::max<std::size_t>(length, 1), 1, most_norm_rows);
}

/// A call's tensors, of which some are null. The gradient has dX in the place of Y.
template <typename T>
struct NormRows {
    std::size_t length;
    double epsilon;
    const T* x;
    const T* scale;
    const T* bias;
    const T* dy;
    T* y;
};

/// What the pass that writes needs to know of each row.
template <typename T>
struct RowTerms {
    std::array<T, most_norm_rows> means;
    std::array<T, most_norm_rows> inverses; ///< Of the standard deviations.
    std::array<T, most_norm_rows> levels;
    std::array<T, most_norm_rows> tilts;

    [[gnu::always_inline]] RowTerms(const NormRows<T>& on, std::size_t first, std::size_t count) {
        const std::size_t start = first * on.length;
        RowMoments moments;
        moments_of_rows(on.x + start, on.dy != nullptr ? on.dy + start : nullptr, on.scale, count, on.length, moments);
        const double share = on.length > 0 ? 1 / static_cast<double>(on.length) : 0;
#pragma omp simd
        for (std::size_t row = 0; row < count; ++row) {
            means[row] = static_cast<T>(moments.means[row]);
            inverses[row] = static_cast<T>(1 / std::sqrt(moments.squares[row] * share + on.epsilon));
            levels[row] = static_cast<T>(moments.slopes[row] * share);
            tilts[row] = static_cast<T>(moments.products[row] * share) * inverses[row] * inverses[row];
        }
    }
};

template <typename T>
LATHE_VECTORISED void normalise_rows(NormRows<T> on, std::size_t first, std::size_t count, T* means, T* inverses) {
    const RowTerms<T> terms(on, first, count);
    for (std::size_t row = 0; row < count && on.length > 0; ++row) {
        const T* const x = on.x + (first + row) * on.length;
        T* const y = on.y + (first + row) * on.length;
        const T mean = terms.means[row];
        const T inverse = terms.inverses[row];
        const Ahead next(x, count * on.length);
        if (on.bias != nullptr) {
            each_inside<T>(
                0, on.length, [&](std::size_t i) { y[i] = (x[i] - mean) * inverse * on.scale[i] + on.bias[i]; }, next);
        } else {
            each_inside<T>(
                0, on.length, [&](std::size_t i) { y[i] = (x[i] - mean) * inverse * on.scale[i]; }, next);
        }
    }
    if (means != nullptr) {
        std::copy_n(terms.means.begin(), count, means + first);
    }
    if (inverses != nullptr) {
        std::copy_n(terms.inverses.begin(), count, inverses + first);
    }
}

/// Writes rows of dX, and adds their terms to the sums for Scale and B. dX may be null, and so may the sums,
/// which have room for a whole vector at their ends.
template <typename T>
LATHE_VECTORISED void differentiate_rows(NormRows<T> on, std::size_t first, std::size_t count, T* of_scale,
                                         T* of_bias) {
    const RowTerms<T> terms(on, first, count);
    for (std::size_t row = 0; row < count && on.length > 0; ++row) {
        const std::size_t start = (first + row) * on.length;
        const T* const x = on.x + start;
        const T* const dy = on.dy + start;
        const T mean = terms.means[row];
        const T inverse = terms.inverses[row];
        if (on.y != nullptr) {
            // A row of one element has no gradient, but a fused multiply and subtract would leave a rounding error.
            each_inside<T>(
                0, on.length,
                [&, dx = on.y + start, factor = on.length > 1 ? inverse : 0, level = terms.levels[row],
                 tilt = terms.tilts[row]](std::size_t i) {
                    dx[i] = factor * (dy[i] * on.scale[i] - level - (x[i] - mean) * tilt);
                },
                Ahead(x, count * on.length));
        }
        if (of_scale != nullptr) {
            each_lane<T>(
                0, on.length,
                [&](std::size_t i, unsigned /*lane*/, bool inside) {
                    const T slope = inside ? dy[i] : 0;
                    const T value = inside ? x[i] : 0;
                    of_scale[i] += slope * (value - mean) * inverse;
                    of_bias[i] += slope;
                },
                Ahead(dy, count * on.length));
        }
    }
}

/// One thread's sums down the columns, for Scale and then for B. Those of a few rows are added up in their own type.
template <typename T>
std::vector<double> differentiate_share(const NormRows<T>& on, std::size_t first, std::size_t end, bool sums_columns) {
    const std::size_t columns = sums_columns ? on.length : 0;
    const std::size_t second = divide_up(columns, lane_count<T>) * lane_count<T>;
    std::vector<T> recent(2 * second);
    std::vector<double> sums(2 * columns);
    const std::size_t step = rows_at_once(on.length);
    for (std::size_t row = first; row < end;) {
        for (const std::size_t stop = std::min(end, row + most_norm_rows); row < stop;
             row += std::min(step, stop - row)) {
            differentiate_rows(on, row, std::min(step, stop - row), sums_columns ? recent.data() : nullptr,
                               recent.data() + second);
        }
        for_range(0, columns, [to = sums.data(), from = recent.data(), columns, second](std::size_t i) {
            to[i] += std::exchange(from[i], T{0});
            to[columns + i] += std::exchange(from[second + i], T{0});
        });
    }
    return sums;
}

template <typename T>
void run_layer_norm(const Channels& rows, double epsilon, Buffers inputs, Buffers outputs) {
    const bool is_gradient = inputs.size() > 3;
    const NormRows<T> on{rows.run,
                         epsilon,
                         elements<T>(inputs[0]),
                         elements<T>(inputs[1]),
                         elements<T>(inputs[2]),
                         is_gradient ? elements<T>(inputs[3]) : nullptr,
                         elements<T>(outputs[0])};
    const std::array others{elements<T>(outputs[1]), elements<T>(outputs[2])};
    const bool parallel = rows.size() >= parallel_elements;
    if (!is_gradient) {
        for_blocks(rows.channels, rows_at_once(rows.run), parallel, [&](std::size_t first, std::size_t end) {
            normalise_rows(on, first, end - first, others[0], others[1]);
        });
        return;
    }
    const std::size_t threads = parallel ? static_cast<std::size_t>(omp_get_max_threads()) : 1;
    const std::size_t share = std::max<std::size_t>(divide_up(rows.channels, threads), 1);
    std::vector<std::vector<double>> sums(divide_up(rows.channels, share));
    for_blocks(rows.channels, share, parallel, [&](std::size_t first, std::size_t end) {
        sums[first / share] = differentiate_share(on, first, end, others[0] != nullptr || others[1] != nullptr);
    });
    for (std::size_t which = 0; which < others.size(); ++which) {
        for (std::size_t column = 0; column < rows.run && others.at(which) != nullptr; ++column) {
            double total = 0;
            for (const std::vector<double>& own : sums) {
                total += own[which * rows.run + column];
            }
            others.at(which)[column] = static_cast<T>(total);
        }
    }
}

} // namespace

void add_native_layer_norm(Contribution& contribution) {
    for (const char* op : {"layer_norm", "layer_norm_grad"}) {
        add_native(contribution, op, []<typename T>(T, const OpCall& call) {
            return plan_from([rows = layer_norm_rows(call), epsilon = call.attribute<double>("epsilon")](
                                 const Queue&, Buffers inputs, Buffers outputs) {
                run_layer_norm<T>(rows, epsilon, inputs, outputs);
            });
        });
    }
}

} // namespace lathe::nn
