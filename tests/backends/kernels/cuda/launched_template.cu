// The only instance is the one that the host launches.
template <typename Real, int A>
__global__ void line(const Real* x, Real* y) {
    y[blockIdx.x * blockDim.x + threadIdx.x] = A * x[blockIdx.x * blockDim.x + threadIdx.x] + 1;
}
void launch(float* x, float* y) {
    constexpr int factor = 2;
    line<float, factor><<<4, 64>>>(x, y);
}
