// gemm and matmul on the CPU, through OpenBLAS.
#include "implementations.hpp"
#include "layouts/product_plan.hpp"

#include <lathe/authoring/native_loops.hpp>

#include <cblas.h>
#include <omp.h>

#include <algorithm>

namespace lathe::blas {
namespace {

using namespace authoring;

template <typename T, auto Gemm>
class OpenBlasPlan final : public ProductPlan {
public:
    OpenBlasPlan(const Backend& backend, const Product& product) : ProductPlan(backend, product) {}

private:
    void multiply(const Queue& /*queue*/, const Buffer& a, const Buffer& b, const Buffer& y) override {
        const Product& p = product();
        const auto multiply_one = [&](std::size_t index) {
            const Offsets start = p.start(index / p.run_length, index % p.run_length);
            Gemm(CblasRowMajor, p.transpose_a ? CblasTrans : CblasNoTrans, p.transpose_b ? CblasTrans : CblasNoTrans,
                 static_cast<blasint>(p.m), static_cast<blasint>(p.n), static_cast<blasint>(p.k),
                 static_cast<T>(p.alpha), elements<T>(a) + start.a, static_cast<blasint>(p.leading_a()),
                 elements<T>(b) + start.b, static_cast<blasint>(p.leading_b()), static_cast<T>(p.beta),
                 elements<T>(y) + start.y, static_cast<blasint>(p.n));
        };
        // A long batch is shared out whole: inside a parallel region OpenBLAS keeps to the calling thread.
        const std::size_t count = p.run_count() * p.run_length;
        const int threads = omp_get_max_threads();
        if (count >= 4 * static_cast<std::size_t>(threads) && p.flops() >= parallel_elements) {
#pragma omp parallel for num_threads(std::min(threads, LATHE_OPENBLAS_CALLERS))
            for (std::size_t index = 0; index < count; ++index) {
                multiply_one(index);
            }
        } else {
            for (std::size_t index = 0; index < count; ++index) {
                multiply_one(index);
            }
        }
    }

    void spread(const Queue& /*queue*/, double factor, const Buffer& c, const Buffer& y) override {
        const Product& p = product();
        const T* const from = elements<T>(c);
        T* const to = elements<T>(y);
#pragma omp parallel for if (p.m * p.n >= parallel_elements)
        for (std::size_t row = 0; row < p.m; ++row) {
            for (std::size_t column = 0; column < p.n; ++column) {
                to[row * p.n + column] =
                    static_cast<T>(factor) * from[row * p.c_row_stride + column * p.c_column_stride];
            }
        }
    }
};

std::unique_ptr<ProductPlan> plan_product(const Backend& backend, const Product& product) {
    if (product.output.type == ElementType::f64) {
        return std::make_unique<OpenBlasPlan<double, cblas_dgemm>>(backend, product);
    }
    return std::make_unique<OpenBlasPlan<float, cblas_sgemm>>(backend, product);
}

} // namespace

void add_openblas(Contribution& contribution) {
    add_products(contribution, {.name = "openblas", .framework = "native", .plan = plan_product});
}

} // namespace lathe::blas
