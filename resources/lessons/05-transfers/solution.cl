// Elements for each thread: 1, 2, 4, ... 256.
#define ITEMS 32

// partial has count = n / ITEMS floats, rounded up.
// The host adds them up.
__kernel void squares(__global const float* a,
                      __global const float* b,
                      __global float* partial, int n,
                      int count) {
    int t = get_global_id(0);
    if (t < count) {
        float sum = 0.0f;
        for (int i = t; i < n; i += count) {
            float d = a[i] - b[i];
            sum += d * d;
        }
        partial[t] = sum;
    }
}
