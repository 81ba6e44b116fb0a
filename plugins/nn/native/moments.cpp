#include "moments.hpp"

#include "lanes.hpp"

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

/// For rows of 1 to `stretch` elements. `dy` may be null, and so may `weights`.
template <typename T>
LATHE_VECTORISED void measure_short_rows(const T* x, const T* dy, const T* weights, std::size_t rows,
                                         std::size_t length, RowMoments& to) {
    for (std::size_t row = 0; row < rows; ++row) {
        Lanes<T> sum;
        each_lane<T>(row * length, (row + 1) * length,
                     [&](std::size_t i, unsigned lane, bool inside) { sum[lane] += inside ? x[i] : 0; });
        to.means[row] = sum.sum() / static_cast<T>(length);
    }
    for (std::size_t row = 0; row < rows; ++row) {
        const T* const values = x + row * length;
        const auto mean = static_cast<T>(to.means[row]);
        Lanes<T> squares;
        const auto add_square = [&](std::size_t i, unsigned lane, bool inside) {
            const T deviation = inside ? values[i] - mean : 0;
            squares[lane] += deviation * deviation;
            return deviation;
        };
        if (dy == nullptr) {
            each_lane<T>(0, length, add_square);
            to.slopes[row] = to.products[row] = 0;
        } else {
            const T* const given = dy + row * length;
            Lanes<T> slopes;
            Lanes<T> products;
            const auto add = [&](std::size_t i, unsigned lane, bool inside, T slope) {
                slopes[lane] += slope;
                products[lane] += slope * add_square(i, lane, inside);
            };
            if (weights != nullptr) {
                each_lane<T>(0, length, [&](std::size_t i, unsigned lane, bool inside) {
                    add(i, lane, inside, inside ? given[i] * weights[i] : 0);
                });
            } else {
                each_lane<T>(0, length, [&](std::size_t i, unsigned lane, bool inside) {
                    add(i, lane, inside, inside ? given[i] : 0);
                });
            }
            to.slopes[row] = slopes.sum();
            to.products[row] = products.sum();
        }
        to.squares[row] = squares.sum();
    }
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

/// Of any number of contiguous elements.
template <typename T>
Moments moments_of(const T* x, const T* dy, const T* weights, std::size_t size) {
    Moments total;
    RowMoments part;
    for (std::size_t i = 0; i < size; i += stretch) {
        const std::size_t count = std::min(stretch, size - i);
        measure_short_rows(x + i, advanced(dy, i), advanced(weights, i), 1, count, part);
        total.merge({static_cast<double>(count), part.means[0], part.squares[0], part.slopes[0], part.products[0]});
    }
    return total;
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
void moments_of_rows(const T* x, const T* dy, const T* weights, std::size_t rows, std::size_t length, RowMoments& to) {
    if (length > 0 && length <= stretch) {
        measure_short_rows(x, dy, weights, rows, length, to);
        return;
    }
    for (std::size_t row = 0; row < rows; ++row) {
        const Moments found = moments_of(x + row * length, advanced(dy, row * length), weights, length);
        to.means[row] = found.mean;
        to.squares[row] = found.squares;
        to.slopes[row] = found.slopes;
        to.products[row] = found.products;
    }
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

template void moments_of_rows(const float*, const float*, const float*, std::size_t, std::size_t, RowMoments&);
template void moments_of_rows(const double*, const double*, const double*, std::size_t, std::size_t, RowMoments&);
template std::vector<Moments> moments_of_channels(const float*, const float*, const Channels&);
template std::vector<Moments> moments_of_channels(const double*, const double*, const Channels&);

} // namespace lathe::nn
