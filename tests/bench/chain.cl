#include <lathe/portable.h>

// Each addition waits for the one before, so the time follows `steps`.
KERNEL void chain(GLOBAL const float* x, GLOBAL float* y, int steps) {
    float value = x[GLOBAL_ID(0)];
    for (int step = 0; step < steps; ++step) {
        value += 1.0f;
    }
    y[GLOBAL_ID(0)] = value;
}
