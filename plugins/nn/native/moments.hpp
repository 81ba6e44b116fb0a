// The statistics of kernels/moments.h on the CPU. Short stretches are added up in their own type, and merged in double.
#pragma once

#include "ops/layouts.hpp"

namespace lathe::nn {

struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;  ///< The sum of (x - mean)^2.
    double slopes = 0;   ///< The sum of g.
    double products = 0; ///< The sum of g * (x - mean).

    /// Takes in the elements of another.
    void merge(const Moments& other);
    [[nodiscard]] double variance() const { return count > 0 ? squares / count : 0; }
};

/// Of contiguous elements, on this thread. g is dy * weights; either may be null.
template <typename T>
[[nodiscard]] Moments moments_of(const T* x, const T* dy, const T* weights, std::size_t size);

/// Of each channel, on all threads. g is dy, which may be null.
template <typename T>
[[nodiscard]] std::vector<Moments> moments_of_channels(const T* x, const T* dy, const Channels& shape);

} // namespace lathe::nn
