#define BLOCK 256 // threads in a block

// y[row][t] is the sum of x[row][0] to x[row][t].
// A block does one row, of n <= BLOCK elements.
__global__ void scan(const int* x, int* y, int n) {
    __shared__ int sums[BLOCK];
    int t = threadIdx.x;
    int i = blockIdx.x * n + t;

    sums[t] = t < n ? x[i] : 0;
    __syncthreads();

    for (int d = 1; d < BLOCK; d *= 2) {
        int left = t >= d ? sums[t - d] : 0;
        __syncthreads(); // all have read
        sums[t] += left;
        __syncthreads(); // all have written
    }

    if (t < n) {
        y[i] = sums[t];
    }
}
