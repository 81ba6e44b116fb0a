// Elements for each thread: 1, 2, 4, ... 256.
#define ITEMS 1

// partial has count = n / ITEMS floats, rounded up.
// The host adds them up.
__global__ void squares(const float* a, const float* b,
                        float* partial, int n,
                        int count) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t < count) {
        // TODO: add up ITEMS elements, not one.
        float d = a[t] - b[t];
        partial[t] = d * d;
    }
}
