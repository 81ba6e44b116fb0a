// gemv, gbmv, syrk and trsm on CUDA, through cuBLAS. It is column-major, so it sees every matrix transposed: rows and
// columns, left and right, and lower and upper change places.
#include "layouts/routines.hpp"

#include "cublas_handle.hpp"
#include "implementations.hpp"

#include <algorithm>

namespace lathe::blas {
namespace {

cublasOperation_t form(bool transposed) {
    return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

cublasFillMode_t mirrored(bool lower) {
    return lower ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
}

template <typename T, auto Scal, auto Gemv, auto Gbmv, auto Syrk, auto Trsm>
class Cublas final : public Routines {
public:
    void scal(const Queue& queue, int size, double alpha, const Buffer& x) const override {
        const auto factor = static_cast<T>(alpha);
        with_cublas(queue, "cublas<t>scal",
                    [&](cublasHandle_t handle) { return Scal(handle, size, &factor, at(x), 1); });
    }

    void gemv(const Queue& queue, const MatrixVector& call, const Buffer& a, const Buffer& x,
              const Buffer& y) const override {
        with_cublas(queue, "cublas<t>gemv",
                    [&, alpha = static_cast<T>(call.alpha), beta = static_cast<T>(call.beta)](cublasHandle_t handle) {
                        return Gemv(handle, form(!call.transposed), narrowed(call.n), narrowed(call.m), &alpha, at(a),
                                    narrowed(call.n), at(x), 1, &beta, at(y), 1);
                    });
    }

    void gbmv(const Queue& queue, const MatrixVector& call, const Buffer& a, const Buffer& x,
              const Buffer& y) const override {
        with_cublas(queue, "cublas<t>gbmv",
                    [&, alpha = static_cast<T>(call.alpha), beta = static_cast<T>(call.beta)](cublasHandle_t handle) {
                        return Gbmv(handle, form(!call.transposed), narrowed(call.n), narrowed(call.m),
                                    narrowed(call.above), narrowed(call.below), &alpha, at(a),
                                    narrowed(call.band_width()), at(x), 1, &beta, at(y), 1);
                    });
    }

    void syrk(const Queue& queue, const RankUpdate& call, const Buffer& a, const Buffer& c) const override {
        with_cublas(queue, "cublas<t>syrk",
                    [&, alpha = static_cast<T>(call.alpha), beta = static_cast<T>(call.beta)](cublasHandle_t handle) {
                        return Syrk(handle, mirrored(call.lower), form(!call.transposed), narrowed(call.n),
                                    narrowed(call.k), &alpha, at(a),
                                    std::max(narrowed(call.transposed ? call.n : call.k), 1), &beta, at(c),
                                    narrowed(call.n));
                    });
    }

    void trsm(const Queue& queue, const Solve& call, const Buffer& a, const Buffer& b) const override {
        with_cublas(queue, "cublas<t>trsm", [&, alpha = static_cast<T>(call.alpha)](cublasHandle_t handle) {
            return Trsm(handle, call.left ? CUBLAS_SIDE_RIGHT : CUBLAS_SIDE_LEFT, mirrored(call.lower),
                        form(call.transposed), call.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT,
                        narrowed(call.n), narrowed(call.m), &alpha, at(a), narrowed(call.order()), at(b),
                        narrowed(call.n));
        });
    }

private:
    static T* at(const Buffer& buffer) { return static_cast<T*>(buffer.handle()); }
};

} // namespace

void add_cublas_routines(Contribution& contribution) {
    static const Cublas<float, cublasSscal, cublasSgemv, cublasSgbmv, cublasSsyrk, cublasStrsm> f32;
    static const Cublas<double, cublasDscal, cublasDgemv, cublasDgbmv, cublasDsyrk, cublasDtrsm> f64;
    add_routines(contribution, "cublas", "cuda", f32, f64);
}

} // namespace lathe::blas
