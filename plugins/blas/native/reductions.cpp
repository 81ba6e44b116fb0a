// The ops that reduce, on the CPU. How a line is cut does not depend on the number of threads, so neither do results.
#include "implementations.hpp"
#include "layouts/reduction.hpp"

#include <lathe/authoring/native_loops.hpp>

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace lathe::blas {
namespace {

using namespace authoring;

/// Lines along an inner axis that are worked on side by side.
constexpr std::size_t band = 1024;

template <typename T, Term Kind>
struct Reducer {
    static constexpr T nothing = Kind == Term::largest ? -std::numeric_limits<T>::infinity() : 0;

    static T join(T a, T b) {
        if constexpr (Kind == Term::largest) {
            return a > b || std::isnan(a) ? a : b;
        }
        return a + b;
    }
    static T term(T value, const T* weights, std::size_t place) {
        if constexpr (Kind == Term::product) {
            return value * weights[place];
        }
        return Kind == Term::magnitude ? std::abs(value) : value;
    }
};

/// The elements from `first` to `end` of a contiguous line.
template <typename T, Term Kind>
LATHE_VECTORISED T reduce_row(const T* x, const T* weights, std::size_t first, std::size_t end) {
    using R = Reducer<T, Kind>;
    T result = R::nothing;
    if (std::array<T, 128 / sizeof(T)> lanes; end - first >= 2 * lanes.size()) {
        lanes.fill(R::nothing);
        for (; first + lanes.size() <= end; first += lanes.size()) {
#pragma omp simd
            for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
                lanes[lane] = R::join(lanes[lane], R::term(x[first + lane], weights, first + lane));
            }
        }
        result = std::accumulate(lanes.begin(), lanes.end(), result, [](T a, T b) { return R::join(a, b); });
    }
    for (; first < end; ++first) {
        result = R::join(result, R::term(x[first], weights, first));
    }
    return result;
}

/// The same for `width` neighbouring lines, whose elements lie `stride` apart.
template <typename T, Term Kind>
LATHE_VECTORISED void reduce_columns(const T* x, const T* weights, std::size_t first, std::size_t end,
                                     std::size_t stride, std::span<T> results) {
    using R = Reducer<T, Kind>;
    std::fill(results.begin(), results.end(), R::nothing);
    for (std::size_t place = first; place < end; ++place) {
#pragma omp simd
        for (std::size_t i = 0; i < results.size(); ++i) {
            results[i] = R::join(results[i], R::term(x[place * stride + i], weights, place));
        }
    }
}

template <typename T, Term Kind>
void run_pass(const Pass& pass, const T* x, const T* weights, T* y) {
    const Lines& lines = pass.lines;
    const std::size_t bands = divide_up(lines.inner, band);
    const std::size_t task_size =
        std::max<std::size_t>(std::min(lines.length, pass.share) * std::min(band, lines.inner), 1);
    const auto work = [&](std::size_t first_task, std::size_t end_task) {
        for (std::size_t task = first_task; task < end_task; ++task) {
            const std::size_t result = bands == 1 ? task : task / bands;
            const std::size_t outer = pass.pieces == 1 ? result : result / pass.pieces;
            const std::size_t column = (task - result * bands) * band;
            const std::size_t first = (result - outer * pass.pieces) * pass.share;
            const std::size_t end = std::min(lines.length, first + pass.share);
            const T* const line = x + outer * lines.length * lines.inner + (lines.length == 0 ? 0 : column);
            if (lines.inner == 1) {
                y[result] = reduce_row<T, Kind>(line, weights, first, end);
            } else {
                reduce_columns<T, Kind>(line, weights, first, end, lines.inner,
                                        {y + result * lines.inner + column, std::min(band, lines.inner - column)});
            }
        }
    };
    for_blocks(lines.outer * pass.pieces * bands, divide_up(8192, task_size),
               lines.count() * lines.length >= parallel_elements, work);
}

template <typename T>
std::unique_ptr<Plan> plan_reduction(const Reduction& reduction) {
    constexpr std::array runners{run_pass<T, Term::value>, run_pass<T, Term::magnitude>, run_pass<T, Term::product>,
                                 run_pass<T, Term::largest>};
    // No running sum takes more than 512 terms, which keeps its rounding small.
    const std::vector<Pass> passes = reduction.passes([](const Lines& lines) { return lines.inner == 1 ? 8192 : 512; });
    std::vector<std::vector<T>> partials(passes.size() - 1);
    for (std::size_t index = 0; index < partials.size(); ++index) {
        partials[index].resize(passes[index].lines.count() * passes[index].pieces);
    }
    return plan_from(
        [=, alpha = static_cast<T>(reduction.alpha)](const Queue&, Buffers inputs, Buffers outputs) mutable {
            const T* from = elements<T>(inputs[0]);
            T* const y = elements<T>(outputs[0]);
            for (std::size_t index = 0; index < passes.size(); ++index) {
                T* const to = index < partials.size() ? partials[index].data() : y;
                runners.at(static_cast<std::size_t>(passes[index].term))(passes[index], from,
                                                                         elements<T>(inputs.back()), to);
                from = to;
            }
            if (alpha != 1) {
                for_each_element(passes.back().lines.count(), [=](std::size_t i) { y[i] *= alpha; });
            }
        });
}

/// The greatest magnitude, or NaN.
template <typename T>
LATHE_VECTORISED T greatest_magnitude(const T* x, std::size_t size) {
    std::array<T, 128 / sizeof(T)> lanes{};
    for (std::size_t first = 0; first < size; first += lanes.size()) {
        const std::size_t count = std::min(lanes.size(), size - first);
#pragma omp simd
        for (std::size_t lane = 0; lane < count; ++lane) {
            lanes[lane] = Reducer<T, Term::largest>::join(lanes[lane], std::abs(x[first + lane]));
        }
    }
    return reduce_row<T, Term::largest>(lanes.data(), nullptr, 0, lanes.size());
}

/// Finds each block's greatest magnitude, and then looks for the winner in one block only.
template <typename T>
std::unique_ptr<Plan> plan_iamax(std::size_t size) {
    constexpr std::size_t block = 8192;
    return plan_from([size, greatest = std::vector<T>(divide_up(size, block))](const Queue&, Buffers inputs,
                                                                               Buffers outputs) mutable {
        const T* const x = elements<T>(inputs[0]);
        for_blocks(size, block, size >= parallel_elements, [&](std::size_t first, std::size_t end) {
            greatest[first / block] = greatest_magnitude(x + first, end - first);
        });
        const auto wins = [best = greatest_magnitude(greatest.data(), greatest.size())](T value) {
            return std::isnan(value) || std::abs(value) == best;
        };
        const T* const start = x + (std::ranges::find_if(greatest, wins) - greatest.begin()) * block;
        *elements<std::int64_t>(outputs[0]) = std::find_if(start, x + size, wins) - x;
    });
}

} // namespace

void add_native_reductions(Contribution& contribution) {
    for (const std::string_view op : reducing_ops) {
        if (op != "gemv") { // OpenBLAS has that.
            add_native(contribution, std::string(op),
                       [op]<typename T>(T, const OpCall& call) { return plan_reduction<T>(reduction_of(op, call)); });
        }
    }
    add_native(contribution, "iamax",
               []<typename T>(T, const OpCall& call) { return plan_iamax<T>(call.input(0).size()); });
}

} // namespace lathe::blas
