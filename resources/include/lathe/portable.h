/* One kernel source for OpenCL and CUDA. Write C, and use these names where the two differ. */
#pragma once

#if defined(__CUDACC__) || defined(__CUDACC_RTC__)

#define LATHE_CUDA 1

#define KERNEL extern "C" __global__    /* before a kernel */
#define DEVICE static __device__ inline /* before a function that kernels call */
#define GLOBAL                          /* in a pointer to global memory */
#define LOCAL                           /* in a pointer to local memory */
#define SHARED __shared__               /* before an array that a group shares */
#define CONSTANT __constant__           /* before a table at file scope */
#define RESTRICT __restrict__
#define GROUP_SIZE(x, y, z) __launch_bounds__((x) * (y) * (z)) /* after KERNEL: the size it is launched with */

#define LATHE_AXIS(v, d) ((d) == 0 ? v.x : (d) == 1 ? v.y : v.z)
#define LOCAL_ID(d) LATHE_AXIS(threadIdx, d)
#define LOCAL_SIZE(d) LATHE_AXIS(blockDim, d)
#define GROUP_ID(d) LATHE_AXIS(blockIdx, d)
#define NUM_GROUPS(d) LATHE_AXIS(gridDim, d)
#define GLOBAL_ID(d) ((size_t)GROUP_ID(d) * LOCAL_SIZE(d) + LOCAL_ID(d))
#define GLOBAL_SIZE(d) ((size_t)NUM_GROUPS(d) * LOCAL_SIZE(d))
#define BARRIER() __syncthreads()

#define ATOMIC_ADD(pointer, value) atomicAdd(pointer, value) /* on int and uint; gives the old value */
#define MAKE_FLOAT2(x, y) make_float2(x, y)
#define MAKE_FLOAT4(x, y, z, w) make_float4(x, y, z, w)
#define MAKE_DOUBLE2(x, y) make_double2(x, y)

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

/* CUDA has no pointers to shared memory among a kernel's parameters. The launch packs each into the dynamic shared
   memory and passes its offset. */
extern __shared__ __align__(16) unsigned char lathe_local_memory[];
template <typename T>
struct lathe_local {
    unsigned int offset;
    __device__ operator T*() const { return reinterpret_cast<T*>(lathe_local_memory + offset); }
};
#define LOCAL_PARAMETER(type, name) lathe_local<type> name /* local memory whose size the launch gives */

#else

#define LATHE_OPENCL 1

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define KERNEL __kernel
#define DEVICE static inline
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define CONSTANT __constant
#define RESTRICT restrict
#define GROUP_SIZE(x, y, z) __attribute__((reqd_work_group_size(x, y, z)))

#define LOCAL_ID(d) ((uint)get_local_id(d))
#define LOCAL_SIZE(d) ((uint)get_local_size(d))
#define GROUP_ID(d) ((uint)get_group_id(d))
#define NUM_GROUPS(d) ((uint)get_num_groups(d))
#define GLOBAL_ID(d) get_global_id(d)
#define GLOBAL_SIZE(d) get_global_size(d)
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define ATOMIC_ADD(pointer, value) atomic_add(pointer, value)
#define MAKE_FLOAT2(x, y) ((float2)(x, y))
#define MAKE_FLOAT4(x, y, z, w) ((float4)(x, y, z, w))
#define MAKE_DOUBLE2(x, y) ((double2)(x, y))

#define LOCAL_PARAMETER(type, name) __local type* name

#endif
