// The statistics of kernels/moments.h on the CPU. Short stretches are added up in their own type, and merged in double.
#pragma once

#include "ops/layouts.hpp"

#include <array>

namespace lathe::nn {

struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;  ///< The sum of (x - mean)^2.
    double slopes = 0;   ///< The sum of g.
    double products = 0; ///< The sum of g * (x - mean).

    /// Takes in the elements of another.
    void merge(const Moments& other);
};

/// The same for each of several rows.
struct RowMoments {
    static constexpr std::size_t capacity = 64;
    std::array<double, capacity> means;
    std::array<double, capacity> squares;
    std::array<double, capacity> slopes;
    std::array<double, capacity> products;
};

/// Of rows that follow each other, on this thread. g is dy * weights, which has one row; without dy it is 0.
template <typename T>
void moments_of_rows(const T* x, const T* dy, const T* weights, std::size_t rows, std::size_t length, RowMoments& to);

/// Of each channel, on all threads. g is dy, which may be null.
template <typename T>
[[nodiscard]] std::vector<Moments> moments_of_channels(const T* x, const T* dy, const Channels& shape);

} // namespace lathe::nn
