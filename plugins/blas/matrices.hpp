// BLAS levels 2 and 3, but for gemm. As in BLAS, each updates its last tensor in place.
#pragma once

#include <lathe/compute/op_plan.hpp>

namespace lathe::blas {

struct GemvOptions {
    double alpha = 1;
    double beta = 1; ///< With 0, y need not have been written.
    bool transpose = false;

    [[nodiscard]] Attributes attributes() const {
        return {{"alpha", alpha}, {"beta", beta}, {"trans", std::int64_t{transpose}}};
    }
};

/// y = alpha * a * x + beta * y.
inline void gemv(const Backend& backend, const SharedTensor& a, const SharedTensor& x, SharedTensor& y,
                 const GemvOptions& options = {}) {
    run_op(backend, "gemv", {&a, &x, options.beta == 0 ? nullptr : &y}, {&y}, options.attributes());
}

/// The same for a matrix with `below` and `above` diagonals beside the main one: a[i, j] is band[i, below + j - i].
inline void gbmv(const Backend& backend, const SharedTensor& band, std::int64_t below, std::int64_t above,
                 const SharedTensor& x, SharedTensor& y, const GemvOptions& options = {}) {
    Attributes attributes = options.attributes();
    attributes.insert(
        {{"kl", below}, {"ku", above}, {"n", static_cast<std::int64_t>(options.transpose ? y.size() : x.size())}});
    run_op(backend, "gbmv", {&band, &x, options.beta == 0 ? nullptr : &y}, {&y}, attributes);
}

/// a = alpha * x * y' + a.
inline void ger(const Backend& backend, double alpha, const SharedTensor& x, const SharedTensor& y, SharedTensor& a) {
    run_op(backend, "ger", {&x, &y, &a}, {&a}, {{"alpha", alpha}});
}

struct SyrkOptions {
    double alpha = 1;
    double beta = 1;
    bool upper = false;
    bool transpose = false; ///< a' * a.
};

/// c = alpha * a * a' + beta * c, in one triangle.
inline void syrk(const Backend& backend, const SharedTensor& a, SharedTensor& c, const SyrkOptions& options = {}) {
    run_op(backend, "syrk", {&a, &c}, {&c},
           {{"alpha", options.alpha},
            {"beta", options.beta},
            {"uplo", options.upper ? "U" : "L"},
            {"trans", std::int64_t{options.transpose}}});
}

struct TrsmOptions {
    double alpha = 1;
    bool right = false; ///< x * a = alpha * b.
    bool upper = false;
    bool transpose = false;
    bool unit_diagonal = false;
};

/// Replaces b by the x of a * x = alpha * b, for a triangular a.
inline void trsm(const Backend& backend, const SharedTensor& a, SharedTensor& b, const TrsmOptions& options = {}) {
    run_op(backend, "trsm", {&a, &b}, {&b},
           {{"alpha", options.alpha},
            {"side", options.right ? "R" : "L"},
            {"uplo", options.upper ? "U" : "L"},
            {"transA", std::int64_t{options.transpose}},
            {"diag", options.unit_diagonal ? "U" : "N"}});
}

} // namespace lathe::blas
