// bench-gemm [DEVICE]: Lathe's gemm beside OpenBLAS and CLBlast. bench-gemm-cuda has cuBLAS.
#include "gemm_race.hpp"

#include <cblas.h>
#include <clblast.h>

namespace lathe::bench {
namespace {

Row beside_openblas(const Backend& backend) {
    constexpr int n = 2048;
    return race_gemm(backend, n, "cblas_sgemm", 0.95, [](const Buffer& a, const Buffer& b, const Buffer& c) {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, static_cast<const float*>(a.handle()), n,
                    static_cast<const float*>(b.handle()), n, 0, static_cast<float*>(c.handle()), n);
    });
}

Row beside_clblast(const Backend& backend) {
    constexpr auto layout = clblast::Layout::kRowMajor;
    constexpr auto plain = clblast::Transpose::kNo;
    const bool gpu = backend.hardware().kind == HardwareKind::gpu;
    const std::size_t n = gpu ? 4096 : 1024;
    auto* queue = static_cast<cl_command_queue>(backend.queue().handle());
    const auto memory = [](const Buffer& buffer) { return static_cast<cl_mem>(buffer.handle()); };

    // The peer at its best: it keeps its workspace too.
    std::size_t bytes = 0;
    const auto sized =
        clblast::GemmTempBufferSize<float>(layout, plain, plain, n, n, n, 0, n, 0, n, 0, n, &queue, bytes);
    require_success(static_cast<int>(sized), "clblast::GemmTempBufferSize");
    const Buffer workspace = backend.device().allocate(bytes);
    return race_gemm(
        backend, n, "clblast::Gemm", gpu ? 1.25 : 2, [&](const Buffer& a, const Buffer& b, const Buffer& c) {
            const auto status = clblast::Gemm<float>(layout, plain, plain, n, n, n, 1, memory(a), 0, n, memory(b), 0, n,
                                                     0, memory(c), 0, n, &queue, nullptr, memory(workspace));
            require_success(static_cast<int>(status), "clblast::Gemm");
        });
}

std::vector<Row> measure(const Backend& backend) {
    return {backend.device().is_host() ? beside_openblas(backend) : beside_clblast(backend)};
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"native", "opencl"}, lathe::bench::measure);
}
