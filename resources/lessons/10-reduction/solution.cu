#define BLOCK 256 // threads in a block

// Adds all of x to total[0], which starts as 0.
__global__ void add_up(const int* x, int* total, int n) {
    __shared__ int sums[BLOCK];
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;

    sums[t] = i < n ? x[i] : 0;
    __syncthreads();

    for (int s = BLOCK / 2; s > 0; s /= 2) {
        if (t < s) {
            sums[t] += sums[t + s];
        }
        __syncthreads();
    }

    if (t == 0) {
        atomicAdd(total, sums[0]);
    }
}
