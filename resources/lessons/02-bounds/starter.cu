// y[i] = x[i + 1] - x[i], and 0 for the last element.
__global__ void steps(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    // TODO: stay inside x and y.
    y[i] = x[i + 1] - x[i];
}
