// y = a * x + y, with fewer threads than elements.
__kernel void saxpy(float a, __global const float* x,
                    __global float* y, int n) {
    int first = get_global_id(0);
    int stride = get_global_size(0);
    for (int i = first; i < n; i += stride) {
        y[i] = a * x[i] + y[i];
    }
}
