#define TILE 16 // a block is 16 x 16 threads

// c (m x n) = a (m x k) times b (k x n)
__kernel void gemm(__global const float* a,
                   __global const float* b,
                   __global float* c, int m, int n,
                   int k) {
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int column = get_group_id(0) * TILE + tx;
    int row = get_group_id(1) * TILE + ty;

    // TODO: go through k a tile at a time.
    if (row < m && column < n) {
        float sum = 0.0f;
        for (int p = 0; p < k; ++p) {
            sum += a[row * k + p] * b[p * n + column];
        }
        c[row * n + column] = sum;
    }
}
