#define TILE 16 // a block is 16 x 16 threads

// c (m x n) = a (m x k) times b (k x n)
__global__ void gemm(const float* a, const float* b,
                     float* c, int m, int n, int k) {
    int tx = threadIdx.x;
    int ty = threadIdx.y;
    int column = blockIdx.x * TILE + tx;
    int row = blockIdx.y * TILE + ty;

    // TODO: go through k a tile at a time.
    if (row < m && column < n) {
        float sum = 0.0f;
        for (int p = 0; p < k; ++p) {
            sum += a[row * k + p] * b[p * n + column];
        }
        c[row * n + column] = sum;
    }
}
