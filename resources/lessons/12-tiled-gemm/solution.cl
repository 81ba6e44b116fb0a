#define TILE 16 // a block is 16 x 16 threads

// c (m x n) = a (m x k) times b (k x n)
__kernel void gemm(__global const float* a,
                   __global const float* b,
                   __global float* c, int m, int n,
                   int k) {
    __local float at[TILE][TILE];
    __local float bt[TILE][TILE];
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int column = get_group_id(0) * TILE + tx;
    int row = get_group_id(1) * TILE + ty;

    float sum = 0.0f;
    for (int p = 0; p < k; p += TILE) {
        bool in_a = row < m && p + tx < k;
        bool in_b = p + ty < k && column < n;
        at[ty][tx] = in_a ? a[row * k + p + tx] : 0;
        bt[ty][tx] = in_b ? b[(p + ty) * n + column] : 0;
        barrier(CLK_LOCAL_MEM_FENCE); // the tiles are full

        for (int q = 0; q < TILE; ++q) {
            sum += at[ty][q] * bt[q][tx];
        }
        barrier(CLK_LOCAL_MEM_FENCE); // the tiles are free
    }

    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
}
