// Multiplies each row of x by that row's factor.
__global__ void scale(const float* x, const float* factor,
                      float* y, int height, int width) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t < height * width) {
        int row = t / width;
        int column = t % width;
        int i = row * width + column;
        y[i] = x[i] * factor[row];
    }
}
