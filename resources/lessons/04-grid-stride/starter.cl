// y = a * x + y, with fewer threads than elements.
__kernel void saxpy(float a, __global const float* x,
                    __global float* y, int n) {
    int i = get_global_id(0);
    // TODO: go on until the end of the data.
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
}
