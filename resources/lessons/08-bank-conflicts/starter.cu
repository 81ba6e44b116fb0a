#define TILE 32 // a block is 32 x 8 threads

// y is x with rows and columns exchanged.
__global__ void transpose(const float* x, float* y,
                          int height, int width) {
    // TODO: spread each column over the banks.
    __shared__ float tile[TILE][TILE];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int left = blockIdx.x * TILE;
    int top = blockIdx.y * TILE;

    for (int r = ty; r < TILE; r += 8) {
        if (top + r < height && left + tx < width) {
            int from = (top + r) * width + left + tx;
            tile[r][tx] = x[from];
        }
    }
    __syncthreads();

    for (int r = ty; r < TILE; r += 8) {
        if (left + r < width && top + tx < height) {
            int to = (left + r) * height + top + tx;
            y[to] = tile[tx][r];
        }
    }
}
