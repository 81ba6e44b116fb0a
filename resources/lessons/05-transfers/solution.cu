// Elements for each thread: 1, 2, 4, ... 256.
#define ITEMS 32

// partial has count = n / ITEMS floats, rounded up.
// The host adds them up.
__global__ void squares(const float* a, const float* b,
                        float* partial, int n,
                        int count) {
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    if (t < count) {
        float sum = 0.0f;
        for (int i = t; i < n; i += count) {
            float d = a[i] - b[i];
            sum += d * d;
        }
        partial[t] = sum;
    }
}
