// y[i] = x[i + 1] - x[i], and 0 for the last element.
__kernel void steps(__global const float* x,
                    __global float* y, int n) {
    int i = get_global_id(0);
    // TODO: stay inside x and y.
    y[i] = x[i + 1] - x[i];
}
