// y[i] = x[i + 1] - x[i], and 0 for the last element.
__global__ void steps(const float* x, float* y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        int next = min(i + 1, n - 1);
        y[i] = x[next] - x[i];
    }
}
