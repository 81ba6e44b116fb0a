// Celsius in x, Fahrenheit in y.
__global__ void convert(const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = 1.8f * x[i] + 32.0f;
}
