#include <lathe/portable.h> // one source for OpenCL and CUDA

#define GROUP_X 16 // the experiment's parameters replace these five values
#define GROUP_Y 16
#define WORK_X 1
#define WORK_Y 1
#define DEPTH 16

#define ITEMS (GROUP_X * GROUP_Y)
#define COLUMNS (GROUP_X * WORK_X)
#define ROWS (GROUP_Y * WORK_Y)

// c[m, n] = a[m, k] * b[k, n]. A group computes ROWS by COLUMNS elements. It walks along k in slices that it copies to
// local memory, so that each number it fetches is used many times.
KERNEL void GROUP_SIZE(GROUP_X, GROUP_Y, 1)
    gemm(GLOBAL const float* RESTRICT a, GLOBAL const float* RESTRICT b, GLOBAL float* c, int m, int n, int k) {
    SHARED float a_slice[ROWS][DEPTH];
    SHARED float b_slice[DEPTH][COLUMNS];
    const int across = LOCAL_ID(0);
    const int down = LOCAL_ID(1);
    const uint item = down * GROUP_X + across;
    const int left = GROUP_ID(0) * COLUMNS;
    const int top = GROUP_ID(1) * ROWS;

    float sums[WORK_Y][WORK_X] = {{0}}; // an item's elements are a group's size apart
    for (int start = 0; start < k; start += DEPTH) {
        // Reads stay inside the matrices, and zeros stand in for what lies past k, so that any size works.
#pragma unroll
        for (uint first = 0; first < ROWS * DEPTH; first += ITEMS) {
            const int i = (first + item) / DEPTH;
            const int p = (first + item) % DEPTH;
            if (ROWS * DEPTH % ITEMS == 0 || i < ROWS) {
                const float value = a[(size_t)min(top + i, m - 1) * k + min(start + p, k - 1)];
                a_slice[i][p] = start + p < k ? value : 0;
            }
        }
#pragma unroll
        for (uint first = 0; first < DEPTH * COLUMNS; first += ITEMS) {
            const int p = (first + item) / COLUMNS;
            const int j = (first + item) % COLUMNS;
            if (DEPTH * COLUMNS % ITEMS == 0 || p < DEPTH) {
                const float value = b[(size_t)min(start + p, k - 1) * n + min(left + j, n - 1)];
                b_slice[p][j] = start + p < k ? value : 0;
            }
        }
        BARRIER(); // the slices are whole

#pragma unroll 4
        for (int p = 0; p < DEPTH; ++p) {
#pragma unroll
            for (int i = 0; i < WORK_Y; ++i) {
#pragma unroll
                for (int j = 0; j < WORK_X; ++j) {
                    sums[i][j] += a_slice[down + i * GROUP_Y][p] * b_slice[p][across + j * GROUP_X];
                }
            }
        }
        BARRIER(); // everyone has finished with them
    }

#pragma unroll
    for (int i = 0; i < WORK_Y; ++i) {
#pragma unroll
        for (int j = 0; j < WORK_X; ++j) {
            const int row = top + down + i * GROUP_Y;
            const int column = left + across + j * GROUP_X;
            if (row < m && column < n) {
                c[(size_t)row * n + column] = sums[i][j];
            }
        }
    }
}
