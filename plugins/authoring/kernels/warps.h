// The 32 items of a warp on NVIDIA's GPUs exchange registers directly, with no memory and no barrier. HAS_WARPS tells
// whether that is on offer. Define REAL before including this.
#pragma once

// Unlike fmax(), this keeps a NaN.
DEVICE REAL larger(REAL a, REAL b) {
    return a > b || a != a ? a : b;
}

#define MINUS_INFINITY ((REAL)(-INFINITY))
#define JOIN(a, b) (largest ? larger(a, b) : (a) + (b))

#if defined(LATHE_CUDA) || defined(cl_nv_pragma_unroll)
#define HAS_WARPS

// The value of the item whose number differs from this one's in the bit `reach`.
DEVICE REAL from_partner(REAL value, uint reach) {
#ifdef LATHE_CUDA
    return __shfl_xor_sync(0xFFFFFFFFu, value, reach);
#else
    // NVIDIA's OpenCL has no name for the instruction.
    union {
        REAL whole;
        uint words[sizeof(REAL) / 4];
    } own = {value}, other;
    for (uint i = 0; i < sizeof(REAL) / 4; ++i) {
        __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, -1;" : "=r"(other.words[i]) : "r"(own.words[i]), "r"(reach));
    }
    return other.whole;
#endif
}

// The largest value or the sum, over each run of `items` in the warp: a power of two. The whole warp must call it.
DEVICE REAL across_warp(REAL value, uint items, bool largest) {
#pragma unroll
    for (uint reach = 16; reach > 0; reach /= 2) {
        if (reach < items) {
            const REAL other = from_partner(value, reach);
            value = JOIN(value, other);
        }
    }
    return value;
}

#endif
