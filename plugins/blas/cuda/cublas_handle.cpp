#include "cublas_handle.hpp"

#include <mutex>

namespace lathe::blas {
namespace {

void check(cublasStatus_t status, const char* call) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        throw Error(ErrorCategory::device, std::string("cuBLAS failed: ") + cublasGetStatusString(status),
                    {status, cublasGetStatusName(status), call});
    }
}

/// One for each device. By itself it never rounds f32 to TF32, nor the partial sums of f16 and bf16 to those types.
struct CublasHandle {
    /// The device is current.
    CublasHandle() {
        check(cublasCreate(&handle), "cublasCreate");
        check(cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION), "cublasSetMathMode");
    }
    ~CublasHandle() { cublasDestroy(handle); }
    CublasHandle(const CublasHandle&) = delete;
    CublasHandle& operator=(const CublasHandle&) = delete;

    cublasHandle_t handle = nullptr;
    std::mutex mutex; ///< Choosing the stream and enqueuing on it are two calls.
};

} // namespace

void with_cublas(const Queue& queue, const char* call, const std::function<cublasStatus_t(cublasHandle_t)>& routine) {
    auto& cublas = queue.device().attachment<CublasHandle>([] { return std::make_shared<CublasHandle>(); });
    const std::scoped_lock lock(cublas.mutex);
    check(cublasSetStream(cublas.handle, static_cast<cudaStream_t>(queue.handle())), "cublasSetStream");
    check(routine(cublas.handle), call);
}

} // namespace lathe::blas
