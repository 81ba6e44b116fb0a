// Saved on Windows.
#include "../line.h"
__global__ void k(const float* x, float* y) {
    y[blockIdx.x * 64 + threadIdx.x] = LINE(x[blockIdx.x * 64 + threadIdx.x]);
}