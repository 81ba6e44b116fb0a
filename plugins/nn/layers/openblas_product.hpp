// OpenBLAS's matrix product for either real type. Inside a parallel region it keeps to the calling thread.
#pragma once

#include <cblas.h>
#include <omp.h>

#include <algorithm>
#include <cstddef>
#include <type_traits>

namespace lathe::nn {

[[nodiscard]] inline std::size_t most_openblas_callers() {
    return static_cast<std::size_t>(std::min(omp_get_max_threads(), LATHE_OPENBLAS_CALLERS));
}

/// A row-major matrix as it is stored, and whether its transpose is meant.
template <typename T>
struct Factor {
    const T* first;
    std::size_t row_stride;
    bool transposed = false;
};

/// y[m, n] = a[m, k] * b[k, n], plus y itself if it `adds`. Any size may be 0.
template <typename T>
void multiply(std::size_t m, std::size_t n, std::size_t k, Factor<T> a, Factor<T> b, bool adds, T* y,
              std::size_t y_stride) {
    if (m == 0 || n == 0 || k == 0) {
        for (std::size_t row = 0; row < m && !adds; ++row) {
            std::fill_n(y + row * y_stride, n, T{0});
        }
        return;
    }
    const auto call = [&](auto gemm) {
        const auto count = [](std::size_t value) { return static_cast<blasint>(value); };
        gemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans, b.transposed ? CblasTrans : CblasNoTrans,
             count(m), count(n), count(k), T{1}, a.first, count(a.row_stride), b.first, count(b.row_stride),
             adds ? T{1} : T{0}, y, count(y_stride));
    };
    if constexpr (std::is_same_v<T, float>) {
        call(cblas_sgemm);
    } else {
        call(cblas_dgemm);
    }
}

} // namespace lathe::nn
