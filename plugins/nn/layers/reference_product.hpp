// The f64 matrix product that references build on. It shares no code with any implementation.
#pragma once

#include <cstddef>

namespace lathe::nn {

template <typename Element>
struct Strided {
    Element* first;
    std::size_t row_stride;
    std::size_t column_stride = 1;
};

/// y[m, n] += a[m, k] * b[k, n], on the calling thread.
void add_product(std::size_t m, std::size_t n, std::size_t k, Strided<const double> a, Strided<const double> b,
                 Strided<double> y);

} // namespace lathe::nn
