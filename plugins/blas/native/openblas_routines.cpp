// gemv, gbmv, syrk and trsm on the CPU, through OpenBLAS.
#include "implementations.hpp"
#include "layouts/routines.hpp"

#include <lathe/authoring/native_loops.hpp>

#include <cblas.h>

namespace lathe::blas {
namespace {

using authoring::elements;

CBLAS_TRANSPOSE form(bool transposed) {
    return transposed ? CblasTrans : CblasNoTrans;
}

template <typename T, auto Scal, auto Gemv, auto Gbmv, auto Syrk, auto Trsm>
class OpenBlas final : public Routines {
public:
    void scal(const Queue& /*queue*/, int size, double alpha, const Buffer& x) const override {
        Scal(size, static_cast<T>(alpha), elements<T>(x), 1);
    }

    void gemv(const Queue& /*queue*/, const MatrixVector& call, const Buffer& a, const Buffer& x,
              const Buffer& y) const override {
        Gemv(CblasRowMajor, form(call.transposed), narrowed(call.m), narrowed(call.n), static_cast<T>(call.alpha),
             elements<T>(a), narrowed(call.n), elements<T>(x), 1, static_cast<T>(call.beta), elements<T>(y), 1);
    }

    void gbmv(const Queue& /*queue*/, const MatrixVector& call, const Buffer& a, const Buffer& x,
              const Buffer& y) const override {
        Gbmv(CblasRowMajor, form(call.transposed), narrowed(call.m), narrowed(call.n), narrowed(call.below),
             narrowed(call.above), static_cast<T>(call.alpha), elements<T>(a), narrowed(call.band_width()),
             elements<T>(x), 1, static_cast<T>(call.beta), elements<T>(y), 1);
    }

    void syrk(const Queue& /*queue*/, const RankUpdate& call, const Buffer& a, const Buffer& c) const override {
        Syrk(CblasRowMajor, call.lower ? CblasLower : CblasUpper, form(call.transposed), narrowed(call.n),
             narrowed(call.k), static_cast<T>(call.alpha), elements<T>(a),
             std::max(narrowed(call.transposed ? call.n : call.k), 1), static_cast<T>(call.beta), elements<T>(c),
             narrowed(call.n));
    }

    void trsm(const Queue& /*queue*/, const Solve& call, const Buffer& a, const Buffer& b) const override {
        Trsm(CblasRowMajor, call.left ? CblasLeft : CblasRight, call.lower ? CblasLower : CblasUpper,
             form(call.transposed), call.unit_diagonal ? CblasUnit : CblasNonUnit, narrowed(call.m), narrowed(call.n),
             static_cast<T>(call.alpha), elements<T>(a), narrowed(call.order()), elements<T>(b), narrowed(call.n));
    }
};

} // namespace

void add_openblas_routines(Contribution& contribution) {
    static const OpenBlas<float, cblas_sscal, cblas_sgemv, cblas_sgbmv, cblas_ssyrk, cblas_strsm> f32;
    static const OpenBlas<double, cblas_dscal, cblas_dgemv, cblas_dgbmv, cblas_dsyrk, cblas_dtrsm> f64;
    add_routines(contribution, "openblas", "native", f32, f64);
}

} // namespace lathe::blas
