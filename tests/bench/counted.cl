// Three kernels that take a millisecond or more on the fastest GPUs, each with its own pattern of access.
#include <lathe/portable.h>

KERNEL void stream(GLOBAL const float* x, GLOBAL float* y, int n) {
    y[GLOBAL_ID(0)] = 2 * x[GLOBAL_ID(0)];
}

KERNEL void transpose(GLOBAL const float* x, GLOBAL float* y, int n) {
    const size_t row = GLOBAL_ID(0) / n;
    const size_t column = GLOBAL_ID(0) % n;
    y[column * n + row] = x[row * n + column];
}

KERNEL void polynomial(GLOBAL const float* x, GLOBAL float* y, int n) {
    const float value = x[GLOBAL_ID(0)];
    float sum = 0;
    for (int power = 0; power < 256; ++power) {
        sum = sum * value + 1;
    }
    y[GLOBAL_ID(0)] = sum;
}
