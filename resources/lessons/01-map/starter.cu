// Celsius in x, Fahrenheit in y.
__global__ void convert(const float* x, float* y) {
    // TODO: give each thread an element of its own.
    int i = threadIdx.x;
    y[i] = 1.8f * x[i] + 32.0f;
}
