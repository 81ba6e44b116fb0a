// y = a * x + y, with fewer threads than elements.
__global__ void saxpy(float a, const float* x, float* y,
                      int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // TODO: go on until the end of the data.
    if (i < n) {
        y[i] = a * x[i] + y[i];
    }
}
