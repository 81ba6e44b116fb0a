// Stands in for <cuda.h>: its version, and the types that kernels take.
#pragma once

#include "c_library.h"

#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr;

struct alignas(CUDA_VERSION >= 13000 ? 128 : 64) CUtensorMap_st {
    cuuint64_t opaque[16];
};
typedef CUtensorMap_st CUtensorMap;
