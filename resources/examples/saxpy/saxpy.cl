#include <lathe/portable.h> // one source for OpenCL and CUDA

// One work-item for each element.
KERNEL void saxpy(ulong n, float a, GLOBAL const float* x, GLOBAL float* y) {
    const size_t i = GLOBAL_ID(0);
    if (i < n) { // a launch is rounded up to whole groups: remove this test and see what Lathe says
        y[i] = a * x[i] + y[i];
    }
}
