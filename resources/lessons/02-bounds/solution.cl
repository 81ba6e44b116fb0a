// y[i] = x[i + 1] - x[i], and 0 for the last element.
__kernel void steps(__global const float* x,
                    __global float* y, int n) {
    int i = get_global_id(0);
    if (i < n) {
        int next = min(i + 1, n - 1);
        y[i] = x[next] - x[i];
    }
}
