#include "moments.hpp"

#include <lathe/authoring/native_loops.hpp>

#include <array>

namespace lathe::nn {
namespace {

using namespace authoring;

/// Elements that stay in the cache from the pass for their mean to the pass for the rest.
constexpr std::size_t stretch = 2048;
/// Columns that are worked on side by side, and how many of their rows at a time.
constexpr std::size_t band = 128;
constexpr std::size_t band_rows = 64;

template <typename T>
LATHE_VECTORISED Moments moments_of_stretch(const T* x, const T* dy, const T* weights, std::size_t size) {
    T sum = 0;
#pragma omp simd reduction(+ : sum)
    for (std::size_t i = 0; i < size; ++i) {
        sum += x[i];
    }
    const T mean = sum / static_cast<T>(size);
    T squares = 0;
    T slopes = 0;
    T products = 0;
#pragma omp simd reduction(+ : squares)
    for (std::size_t i = 0; i < size; ++i) {
        squares += (x[i] - mean) * (x[i] - mean);
    }
    if (weights != nullptr) {
#pragma omp simd reduction(+ : slopes, products)
        for (std::size_t i = 0; i < size; ++i) {
            slopes += dy[i] * weights[i];
            products += dy[i] * weights[i] * (x[i] - mean);
        }
    }
    if (weights == nullptr && dy != nullptr) {
#pragma omp simd reduction(+ : slopes, products)
        for (std::size_t i = 0; i < size; ++i) {
            slopes += dy[i];
            products += dy[i] * (x[i] - mean);
        }
    }
    return {static_cast<double>(size), mean, squares, slopes, products};
}

/// Merges the moments of `rows` rows of some columns into `columns`.
template <typename T>
LATHE_VECTORISED void add_band(const T* x, const T* dy, std::size_t rows, std::size_t stride,
                               std::span<Moments> columns) {
    std::array<T, band> means{};
    std::array<T, band> squares{};
    std::array<T, band> slopes{};
    std::array<T, band> products{};
    const std::size_t width = columns.size();
    for (std::size_t row = 0; row < rows * stride; row += stride) {
        for (std::size_t i = 0; i < width; ++i) {
            means[i] += x[row + i];
        }
    }
    for (T& mean : means) {
        mean /= static_cast<T>(rows);
    }
    for (std::size_t row = 0; row < rows * stride; row += stride) {
        for (std::size_t i = 0; i < width; ++i) {
            const T deviation = x[row + i] - means[i];
            const T slope = dy != nullptr ? dy[row + i] : 0;
            squares[i] += deviation * deviation;
            slopes[i] += slope;
            products[i] += slope * deviation;
        }
    }
    for (std::size_t i = 0; i < width; ++i) {
        columns[i].merge({static_cast<double>(rows), means[i], squares[i], slopes[i], products[i]});
    }
}

template <typename T>
const T* advanced(const T* pointer, std::size_t offset) {
    return pointer != nullptr ? pointer + offset : nullptr;
}

} // namespace

void Moments::merge(const Moments& other) {
    if (count == 0 || other.count == 0) {
        *this = count == 0 ? other : *this;
        return;
    }
    const double joint = (count * mean + other.count * other.mean) / (count + other.count);
    const double own_shift = mean - joint;
    const double other_shift = other.mean - joint;
    squares += other.squares + count * own_shift * own_shift + other.count * other_shift * other_shift;
    products += other.products + slopes * own_shift + other.slopes * other_shift;
    slopes += other.slopes;
    count += other.count;
    mean = joint;
}

template <typename T>
Moments moments_of(const T* x, const T* dy, const T* weights, std::size_t size) {
    Moments total;
    for (std::size_t i = 0; i < size; i += stretch) {
        total.merge(moments_of_stretch(x + i, advanced(dy, i), advanced(weights, i), std::min(stretch, size - i)));
    }
    return total;
}

template <typename T>
std::vector<Moments> moments_of_channels(const T* x, const T* dy, const Channels& shape) {
    // The batch is cut into a fixed number of slices, so that the result does not depend on the number of threads.
    constexpr std::size_t most_slices = 32;
    constexpr std::size_t long_run = 32;
    const bool by_columns = shape.run < long_run;
    const std::size_t stride = shape.channels * shape.run;
    const std::size_t width = by_columns ? stride : shape.channels;
    const std::size_t step = by_columns ? band : 1;
    const std::size_t slice = std::max(divide_up(shape.batch, most_slices), by_columns ? band_rows : 1);
    const std::size_t slices = divide_up(shape.batch, slice);
    const std::size_t steps = divide_up(width, step);
    std::vector<Moments> found(slices * width);
#pragma omp parallel for schedule(static) if (shape.size() >= parallel_elements)
    for (std::size_t task = 0; task < slices * steps; ++task) {
        const std::size_t column = task % steps * step;
        const std::span<Moments> to(&found[task / steps * width + column], std::min(step, width - column));
        const std::size_t end = std::min(shape.batch, (task / steps + 1) * slice);
        for (std::size_t row = task / steps * slice; row < end; row += by_columns ? band_rows : 1) {
            const std::size_t first = row * stride + column * (by_columns ? 1 : shape.run);
            if (by_columns) {
                add_band(x + first, advanced(dy, first), std::min(band_rows, end - row), stride, to);
            } else {
                to[0].merge(moments_of<T>(x + first, advanced(dy, first), nullptr, shape.run));
            }
        }
    }
    std::vector<Moments> channels(shape.channels);
    for (std::size_t index = 0; index < found.size(); ++index) {
        channels[index % width / (by_columns ? shape.run : 1)].merge(found[index]);
    }
    return channels;
}

template Moments moments_of(const float*, const float*, const float*, std::size_t);
template Moments moments_of(const double*, const double*, const double*, std::size_t);
template std::vector<Moments> moments_of_channels(const float*, const float*, const Channels&);
template std::vector<Moments> moments_of_channels(const double*, const double*, const Channels&);

} // namespace lathe::nn
