// Saved on Windows.
#define TWICE(v) \
    (2 * (v))
__kernel void k(__global const float* x, __global float* y) {
    y[get_global_id(0)] = TWICE(x[get_global_id(0)]) + 1;
}