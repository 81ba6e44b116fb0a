// rnn, lstm and gru on CUDA, for the calls that cuDNN has no form for: cuBLAS's products between Lathe's own cells.
#include "cuda/cublas_handle.hpp"
#include "kernel_passes.hpp"

#include <lathe/authoring/plans.hpp>

namespace lathe::nn {
namespace {

template <typename T>
class CublasPasses final : public KernelPasses {
public:
    CublasPasses(const Backend& backend, const OpCall& call)
        : KernelPasses(backend, call), sums_(type == CUDA_R_64F           ? CUBLAS_COMPUTE_64F
                                             : call.is_on(tf32_attribute) ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                          : CUBLAS_COMPUTE_32F) {}

    /// cuBLAS is column-major, so it is asked for y' = b' * a'.
    void multiply(const Queue& queue, const Product& p) override {
        const auto start = [](const Stored& stored) { return static_cast<T*>(stored.buffer->handle()) + stored.first; };
        const auto form = [](const Stored& stored) { return stored.transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
        const auto apart = [](const Stored& stored) { return static_cast<long long>(stored.batch_stride); };
        const auto narrow = [](std::size_t count) { return static_cast<int>(count); };
        const T alpha = 1;
        const T beta = p.adds ? 1 : 0;
        blas::with_cublas(queue, "cublasGemmStridedBatchedEx", [&](cublasHandle_t handle) {
            return cublasGemmStridedBatchedEx(
                handle, form(p.b), form(p.a), narrow(p.size.n), narrow(p.size.m), narrow(p.size.k), &alpha, start(p.b),
                type, narrow(p.b.row_stride), apart(p.b), start(p.a), type, narrow(p.a.row_stride), apart(p.a), &beta,
                start(p.y), type, narrow(p.y.row_stride), apart(p.y), narrow(p.size.batch), sums_, CUBLAS_GEMM_DEFAULT);
        });
    }

private:
    static constexpr cudaDataType type = std::is_same_v<T, double> ? CUDA_R_64F : CUDA_R_32F;
    cublasComputeType_t sums_;
};

std::unique_ptr<Plan> plan(const Backend& backend, const OpCall& call) {
    if (call.type() == ElementType::f64) {
        return plan_schedule(backend, std::make_unique<CublasPasses<double>>(backend, call));
    }
    return plan_schedule(backend, std::make_unique<CublasPasses<float>>(backend, call));
}

void contribute(Contribution& contribution) {
    for (const char* op : recurrent_ops) {
        contribution.implementations.push_back(
            {op, "cublas", "cuda", authoring::vendor_priority / 2, refuses_empty, plan});
    }
}

} // namespace
} // namespace lathe::nn

LATHE_MODULE(lathe::nn::contribute)
