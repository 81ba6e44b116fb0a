#define BLOCK 256 // threads in a block

// y[row][t] is the sum of x[row][0] to x[row][t].
// A block does one row, of n <= BLOCK elements.
__global__ void scan(const int* x, int* y, int n) {
    __shared__ int sums[BLOCK];
    int t = threadIdx.x;
    int i = blockIdx.x * n + t;

    sums[t] = t < n ? x[i] : 0;
    __syncthreads();

    // TODO: replace this loop by 8 rounds.
    int sum = 0;
    for (int k = 0; k <= t; ++k) {
        sum += sums[k];
    }

    if (t < n) {
        y[i] = sum;
    }
}
