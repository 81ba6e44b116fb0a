// The kernels that `lathe selftest` launches on OpenCL and CUDA. self_test.cpp has them for the CPU.
#include <lathe/portable.h>

typedef struct {
    int whole;
    float real;
} Pair;

// Writes down the arguments that it received.
KERNEL void echo(GLOBAL float* seen, GLOBAL const float* buffer, uchar narrow, int negative, ulong wide, float real,
                 Pair pair) {
    seen[0] = buffer[0];
    seen[1] = buffer[1];
    seen[2] = (float)narrow;
    seen[3] = (float)negative;
    seen[4] = (float)(wide >> 32);
    seen[5] = (float)(uint)wide;
    seen[6] = real;
    seen[7] = (float)pair.whole;
    seen[8] = pair.real;
}

// Each item stores the weighted position of the item opposite it in its group.
KERNEL void mirror(GLOBAL float* out, float4 weights, LOCAL_PARAMETER(float, positions)) {
    const uint count = LOCAL_SIZE(0) * LOCAL_SIZE(1) * LOCAL_SIZE(2);
    const uint own = (LOCAL_ID(2) * LOCAL_SIZE(1) + LOCAL_ID(1)) * LOCAL_SIZE(0) + LOCAL_ID(0);
    positions[own] = weights.x * GLOBAL_ID(0) + weights.y * GLOBAL_ID(1) + weights.z * GLOBAL_ID(2) + weights.w;
    BARRIER();
    out[(GLOBAL_ID(2) * GLOBAL_SIZE(1) + GLOBAL_ID(1)) * GLOBAL_SIZE(0) + GLOBAL_ID(0)] = positions[count - 1 - own];
}

// The digits record which launches an element has been through, and in which order.
KERNEL void append_digit(GLOBAL int* x, int n, int digit) {
    const int i = (int)GLOBAL_ID(0);
    if (i < n) {
        x[i] = 10 * x[i] + digit;
    }
}
