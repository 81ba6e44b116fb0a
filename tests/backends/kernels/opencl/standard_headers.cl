// The C library's headers, as in a file that the host shares.
#include <assert.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
__kernel void k(__global const float* x, __global float* y) {
    const uint32_t i = get_global_id(0);
    assert(i < UINT16_MAX && sizeof(int64_t) == 8);
    y[i] = fmaf(fabsf(x[i]), 2, 1);
}
