#define BLOCK 128 // threads in a block
#define TAPS 9

// y[i] is the mean of x[i] to x[i + 8].
// y has n elements, and x has n + 8.
__global__ void smooth(const float* x, float* y, int n) {
    __shared__ float tile[BLOCK + TAPS - 1];
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;

    int length = n + TAPS - 1;
    if (i < length) {
        tile[t] = x[i];
    }
    if (t < TAPS - 1 && i + BLOCK < length) {
        tile[t + BLOCK] = x[i + BLOCK]; // the halo
    }
    __syncthreads();

    if (i < n) {
        float sum = 0.0f;
        for (int k = 0; k < TAPS; ++k) {
            sum += tile[t + k];
        }
        y[i] = sum / TAPS;
    }
}
