// y is x, mirrored from left to right.
__global__ void mirror(const float* x, float* y,
                       int height, int width) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    // TODO: find the row, guard it, and use it.
    if (column < width) {
        y[column] = x[column];
    }
}
