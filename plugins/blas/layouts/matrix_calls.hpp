// Calls of gemv, gbmv, syrk and trsm in BLAS's terms. Matrices are row-major. Each function refuses inputs that do not
// fit together.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::blas {

/// y = alpha * A * x + beta * y, where A is [m, n] before it is transposed.
struct MatrixVector {
    std::size_t m = 0;
    std::size_t n = 0;
    bool transposed = false;
    double alpha = 1;
    double beta = 0;       ///< 0 when there is no y.
    std::size_t below = 0; ///< The diagonals of a band on either side of the main one.
    std::size_t above = 0;

    [[nodiscard]] std::size_t inputs() const { return transposed ? m : n; }
    [[nodiscard]] std::size_t outputs() const { return transposed ? n : m; }
    [[nodiscard]] std::size_t band_width() const { return below + above + 1; }
};

[[nodiscard]] MatrixVector gemv_call(const OpCall& call);
[[nodiscard]] MatrixVector gbmv_call(const OpCall& call);

/// One triangle of C[n, n] = alpha * A * A' + beta * C, where A is [n, k] after it is transposed.
struct RankUpdate {
    std::size_t n = 0;
    std::size_t k = 0;
    bool transposed = false;
    bool lower = false;
    double alpha = 1;
    double beta = 0; ///< 0 when there is no C.
};

[[nodiscard]] RankUpdate syrk_call(const OpCall& call);

/// A * X = alpha * B, or X * A = alpha * B, where B is [m, n].
struct Solve {
    std::size_t m = 0;
    std::size_t n = 0;
    bool left = true;
    bool lower = false; ///< Which triangle of A is stored, before it is transposed.
    bool transposed = false;
    bool unit_diagonal = false;
    double alpha = 1;

    [[nodiscard]] std::size_t order() const { return left ? m : n; }
};

[[nodiscard]] Solve trsm_call(const OpCall& call);

/// The shape of an input that must have `rank` dimensions, 1 or 2.
[[nodiscard]] const Shape& shape_of_rank(const OpCall& call, std::size_t input, std::string_view name,
                                         std::size_t rank);

} // namespace lathe::blas
