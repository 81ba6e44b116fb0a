#define BLOCK 128 // threads in a block
#define TAPS 9

// y[i] is the mean of x[i] to x[i + 8].
// y has n elements, and x has n + 8.
__global__ void smooth(const float* x, float* y, int n) {
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;

    // TODO: load a tile of x, and wait for it.

    if (i < n) {
        float sum = 0.0f;
        for (int k = 0; k < TAPS; ++k) {
            sum += x[i + k];
        }
        y[i] = sum / TAPS;
    }
}
