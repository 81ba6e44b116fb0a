// kernel = "dot"; options = ["-DFAST"]
#include "../line.h"
__kernel void other(__global int* z) { z[0] = 0; }
#ifdef FAST
__kernel void dot(__global const float* x, __global float* y) {
#else
__kernel void dot(__global const double* x, __global double* y, int n) {
#endif
    y[get_global_id(0)] = LINE(x[get_global_id(0)]);
}
