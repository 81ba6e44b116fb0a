#include "api.hpp"

#include <fmt/core.h>

namespace lathe::cuda {

void fail(CUresult status, const char* call) {
    const char* name = nullptr;
    const char* cause = nullptr;
    cuGetErrorName(status, &name);
    cuGetErrorString(status, &cause);
    const int code = static_cast<int>(status);
    throw Error(ErrorCategory::device, cause != nullptr ? cause : "the CUDA driver refused a call",
                {code, name != nullptr ? name : fmt::format("CUDA status {}", code), call});
}

} // namespace lathe::cuda
