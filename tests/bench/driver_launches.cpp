#include "driver_launches.hpp"

#include <cuda.h>

#include <array>

namespace lathe::bench {
namespace {

CUfunction find_kernel(CUmodule module, const char* name) {
    CUfunction function = nullptr;
    require_success(cuModuleGetFunction(&function, module, name), "cuModuleGetFunction");
    return function;
}

} // namespace

std::vector<Row> race_cuda_launches(const Backend& backend) {
    auto* const stream = static_cast<CUstream>(backend.queue().handle());
    const Program program = compile_launch_kernels(backend);
    backend.device().driver().activate();
    CUmodule module = nullptr;
    require_success(cuModuleLoadData(&module, program.binary().text.c_str()), "cuModuleLoadData");
    const std::shared_ptr<CUmod_st> owner(module, cuModuleUnload);
    CUfunction empty = find_kernel(module, "empty");
    CUfunction count = find_kernel(module, "count");
    const auto launch = [&](CUfunction function, void** arguments) {
        require_success(cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, arguments, nullptr), "cuLaunchKernel");
    };
    const auto launch_count = [&](void* step, void* total, int factor) {
        std::array<void*, 3> arguments{&step, &total, &factor};
        launch(count, arguments.data());
    };
    return race_launches(program, {"cuLaunchKernel", [&] { launch(empty, nullptr); }, launch_count});
}

} // namespace lathe::bench
