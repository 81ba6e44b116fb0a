#define BINS 16

// bins[b] counts the elements of x that equal b.
// It starts as zeros. A block has 256 threads.
__global__ void histogram(const int* x, int* bins,
                          int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) {
        // TODO: other threads are doing this too.
        bins[x[i]] += 1;
    }
}
