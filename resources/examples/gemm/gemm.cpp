#define GROUP_X 16 // the experiment's parameters replace these five values
#define GROUP_Y 16
#define WORK_X 1
#define WORK_Y 1
#define DEPTH 16

#define COLUMNS (GROUP_X * WORK_X)
#define ROWS (GROUP_Y * WORK_Y)

// c[m, n] = a[m, k] * b[k, n]. A thread computes ROWS by COLUMNS elements at a time. It walks along k in slices of b
// that it copies next to each other. The innermost loop runs along rows, which lets the compiler vectorise it.
extern "C" void gemm(const float* __restrict a, const float* __restrict b, float* __restrict c, long m, long n,
                     long k) {
#pragma omp parallel for collapse(2)
    for (long top = 0; top < m; top += ROWS) {
        for (long left = 0; left < n; left += COLUMNS) {
            const long rows = m - top < ROWS ? m - top : ROWS;
            const long columns = n - left < COLUMNS ? n - left : COLUMNS;
            float sums[ROWS][COLUMNS] = {};
            float b_slice[DEPTH][COLUMNS] = {};
            for (long start = 0; start < k; start += DEPTH) {
                const long depth = k - start < DEPTH ? k - start : DEPTH;
                for (long p = 0; p < depth; ++p) {
                    for (long j = 0; j < columns; ++j) {
                        b_slice[p][j] = b[(start + p) * n + left + j];
                    }
                }
                for (long i = 0; i < rows; ++i) {
                    for (long p = 0; p < depth; ++p) {
                        const float factor = a[(top + i) * k + start + p];
#pragma omp simd
                        for (long j = 0; j < COLUMNS; ++j) {
                            sums[i][j] += factor * b_slice[p][j];
                        }
                    }
                }
            }
            for (long i = 0; i < rows; ++i) {
                for (long j = 0; j < columns; ++j) {
                    c[(top + i) * n + left + j] = sums[i][j];
                }
            }
        }
    }
}
