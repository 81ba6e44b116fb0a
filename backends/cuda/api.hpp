// The CUDA driver API's statuses as errors, and its per-thread context.
#pragma once

#include <lathe/base/error.hpp>

#include <cuda.h>

namespace lathe::cuda {

/// The name and the sentence are the driver's own, so statuses newer than this build have them too.
[[noreturn]] void fail(CUresult status, const char* call);

inline void check(CUresult status, const char* call) {
    if (status != CUDA_SUCCESS) {
        fail(status, call);
    }
}

/// Any thread may call a device, and another library may have changed that thread's context.
inline void activate(CUcontext context) {
    check(cuCtxSetCurrent(context), "cuCtxSetCurrent");
}

} // namespace lathe::cuda
