// bench-gemm-cuda [DEVICE]: Lathe's gemm beside cuBLAS.
#include "gemm_race.hpp"

#include <cublas_v2.h>

namespace lathe::bench {
namespace {

std::vector<Row> measure(const Backend& backend) {
    constexpr int n = 4096;
    backend.device().driver().activate();
    cublasHandle_t handle = nullptr;
    require_success(cublasCreate(&handle), "cublasCreate");
    const std::shared_ptr<cublasContext> owner(handle, cublasDestroy);
    require_success(cublasSetStream(handle, static_cast<cudaStream_t>(backend.queue().handle())), "cublasSetStream");
    return {race_gemm(backend, n, "cublasSgemm", 0.97, [&](const Buffer& a, const Buffer& b, const Buffer& c) {
        const float one = 1;
        const float zero = 0;
        // Column-major, so the operands change places.
        require_success(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
                                    static_cast<const float*>(b.handle()), n, static_cast<const float*>(a.handle()), n,
                                    &zero, static_cast<float*>(c.handle()), n),
                        "cublasSgemm");
    })};
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"cuda"}, lathe::bench::measure);
}
