// CUDA C++ for a host compiler: what nvcc gives every .cu file. Each CUDA thread is a fiber, and all the fibers of a
// block share one thread of the host, so what is thread_local here belongs to the block.
#pragma once
#pragma GCC system_header

#include "runtime.h"

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define LATHE_EMULATOR 1
#define __CUDACC__ 1
#define __CUDA_ARCH__ 750
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDA_VERSION 12000
#define CUDART_VERSION 12000

// The section tells which functions are kernels.
#define __global__ __attribute__((used, noinline, section(".text.lathe_kernel")))
// The sanitizer does not see a struct that goes straight from memory into a call, or from a call into memory.
#ifdef LATHE_INLINE_ALL
#define __device__ __attribute__((always_inline))
#else
#define __device__
#endif
#define __host__
#define __shared__ thread_local
#define __constant__ __attribute__((used))
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_assume(condition) ((void)0)
#define register

// Inlined even without optimisation, so that what they do is laid at their caller's line.
#define LATHE_BUILTIN __attribute__((always_inline)) inline

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

extern "C" {
lathe_runtime_calls lathe_runtime;
}

#include "vector_types.h"

extern "C" {
thread_local uint3 threadIdx;
thread_local uint3 blockIdx;
thread_local dim3 blockDim;
thread_local dim3 gridDim;
}
constexpr int warpSize = 32;

LATHE_BUILTIN void __syncthreads() {
    lathe_runtime.barrier(0);
}
LATHE_BUILTIN int __syncthreads_count(int vote) {
    return lathe_runtime.barrier(vote);
}
LATHE_BUILTIN int __syncthreads_or(int vote) {
    return lathe_runtime.barrier(vote) != 0;
}
LATHE_BUILTIN int __syncthreads_and(int vote) {
    return lathe_runtime.barrier(!vote) == 0;
}
LATHE_BUILTIN void __threadfence() {
    lathe_runtime.fence();
}
#define __threadfence_block __threadfence
#define __threadfence_system __threadfence
#define __trap __builtin_trap

#define LATHE_LOAD(name)                                                                                               \
    template <typename T>                                                                                              \
    LATHE_BUILTIN T name(const T* from) {                                                                              \
        return *from;                                                                                                  \
    }
#define LATHE_STORE(name)                                                                                              \
    template <typename T, typename Value>                                                                              \
    LATHE_BUILTIN void name(T* to, Value value) {                                                                      \
        *to = value;                                                                                                   \
    }
LATHE_LOAD(__ldg) LATHE_LOAD(__ldca) LATHE_LOAD(__ldcg) LATHE_LOAD(__ldcs) LATHE_LOAD(__ldcv) LATHE_LOAD(__ldlu)
LATHE_STORE(__stcg) LATHE_STORE(__stcs) LATHE_STORE(__stwb) LATHE_STORE(__stwt)

#include "maths.h"

#include "atomics.h"
#include "warp.h"
#ifdef __SANITIZE_THREAD__
#include "access_hooks.h"
#endif

#pragma GCC poison asm
