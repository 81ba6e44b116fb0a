// gemm and matmul on CUDA, through cuBLAS.
#include "cublas_handle.hpp"
#include "implementations.hpp"
#include "layouts/product_plan.hpp"
#include "layouts/routines.hpp"

#include <algorithm>
#include <array>
#include <climits>

namespace lathe::blas {
namespace {

/// `T` is the type of the sums.
template <typename T>
class CublasPlan final : public ProductPlan {
public:
    CublasPlan(const Backend& backend, const Product& product) : ProductPlan(backend, product) {}

private:
    void multiply(const Queue& queue, const Buffer& a, const Buffer& b, const Buffer& y) override {
        const Product& p = product();
        const auto at = [&](const Buffer& buffer, std::size_t offset) {
            return static_cast<std::byte*>(buffer.handle()) + offset * size_of(p.output.type);
        };
        constexpr std::size_t longest_batch = INT_MAX;
        for (std::size_t run = 0; run < p.run_count(); ++run) {
            for (std::size_t place = 0; place < p.run_length; place += longest_batch) {
                const Offsets start = p.start(run, place);
                with_cublas(queue, "cublasGemmEx", [&](cublasHandle_t handle) {
                    return enqueue(handle, at(a, start.a), at(b, start.b), at(y, start.y),
                                   narrowed(std::min(longest_batch, p.run_length - place)));
                });
            }
        }
    }

    /// cuBLAS is column-major, so it sees each matrix transposed, and is asked for Y' = B' * A'.
    cublasStatus_t enqueue(cublasHandle_t handle, const void* a, const void* b, void* y, int count) const {
        const Product& p = product();
        constexpr std::array types{CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F, CUDA_R_64F};
        const cudaDataType type = types.at(static_cast<std::size_t>(p.output.type));
        const cublasComputeType_t sums = type == CUDA_R_64F                    ? CUBLAS_COMPUTE_64F
                                         : type == CUDA_R_32F && p.allows_tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                               : CUBLAS_COMPUTE_32F;
        const cublasOperation_t a_form = p.transpose_a ? CUBLAS_OP_T : CUBLAS_OP_N;
        const cublasOperation_t b_form = p.transpose_b ? CUBLAS_OP_T : CUBLAS_OP_N;
        const int m = narrowed(p.m);
        const int n = narrowed(p.n);
        const int k = narrowed(p.k);
        const int lda = narrowed(p.leading_a());
        const int ldb = narrowed(p.leading_b());
        const auto alpha = static_cast<T>(p.alpha);
        const auto beta = static_cast<T>(p.beta);
        if (count == 1) {
            return cublasGemmEx(handle, b_form, a_form, n, m, k, &alpha, b, type, ldb, a, type, lda, &beta, y, type, n,
                                sums, CUBLAS_GEMM_DEFAULT);
        }
        return cublasGemmStridedBatchedEx(handle, b_form, a_form, n, m, k, &alpha, b, type, ldb,
                                          static_cast<long long>(p.step.b), a, type, lda,
                                          static_cast<long long>(p.step.a), &beta, y, type, n,
                                          static_cast<long long>(p.step.y), count, sums, CUBLAS_GEMM_DEFAULT);
    }
};

std::unique_ptr<ProductPlan> plan_product(const Backend& backend, const Product& product) {
    if (product.output.type == ElementType::f64) {
        return std::make_unique<CublasPlan<double>>(backend, product);
    }
    return std::make_unique<CublasPlan<float>>(backend, product);
}

/// bf16 came with compute capability 8.0.
bool has_half_type(const Hardware& hardware, ElementType type) {
    constexpr int first_with_bf16 = 80;
    return type == ElementType::f16 ||
           std::stoi(hardware.architecture.substr(std::string_view("sm_").size())) >= first_with_bf16;
}

} // namespace

void add_cublas_products(Contribution& contribution) {
    add_products(contribution,
                 {.name = "cublas", .framework = "cuda", .has_half_type = has_half_type, .plan = plan_product});
}

} // namespace lathe::blas
