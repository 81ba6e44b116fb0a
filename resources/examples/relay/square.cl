__kernel void square(__global const float* x, __global float* y, int count) {
    const int i = get_global_id(0);
    if (i < count) {
        y[i] = x[i] * x[i];
    }
}
