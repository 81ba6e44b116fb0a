// y is x, mirrored from left to right.
__global__ void mirror(const float* x, float* y,
                       int height, int width) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < height && column < width) {
        int start = row * width;
        y[start + column] = x[start + width - 1 - column];
    }
}
