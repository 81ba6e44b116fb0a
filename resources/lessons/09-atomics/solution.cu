#define BINS 16

// bins[b] counts the elements of x that equal b.
// It starts as zeros. A block has 256 threads.
__global__ void histogram(const int* x, int* bins,
                          int n) {
    __shared__ int own[BINS];
    int t = threadIdx.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;

    if (t < BINS) {
        own[t] = 0;
    }
    __syncthreads();

    if (i < n) {
        atomicAdd(&own[x[i]], 1);
    }
    __syncthreads();

    if (t < BINS) {
        atomicAdd(&bins[t], own[t]);
    }
}
