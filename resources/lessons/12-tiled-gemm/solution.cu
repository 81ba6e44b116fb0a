#define TILE 16 // a block is 16 x 16 threads

// c (m x n) = a (m x k) times b (k x n)
__global__ void gemm(const float* a, const float* b,
                     float* c, int m, int n, int k) {
    __shared__ float at[TILE][TILE];
    __shared__ float bt[TILE][TILE];
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int column = blockIdx.x * TILE + tx;
    int row = blockIdx.y * TILE + ty;

    float sum = 0.0f;
    for (int p = 0; p < k; p += TILE) {
        bool in_a = row < m && p + tx < k;
        bool in_b = p + ty < k && column < n;
        at[ty][tx] = in_a ? a[row * k + p + tx] : 0;
        bt[ty][tx] = in_b ? b[(p + ty) * n + column] : 0;
        __syncthreads(); // the tiles are full

        for (int q = 0; q < TILE; ++q) {
            sum += at[ty][q] * bt[q][tx];
        }
        __syncthreads(); // the tiles are free
    }

    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}
