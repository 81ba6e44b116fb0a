// Elements for each thread: 1, 2, 4, ... 256.
#define ITEMS 1

// partial has count = n / ITEMS floats, rounded up.
// The host adds them up.
__kernel void squares(__global const float* a,
                      __global const float* b,
                      __global float* partial, int n,
                      int count) {
    int t = get_global_id(0);
    if (t < count) {
        // TODO: add up ITEMS elements, not one.
        float d = a[t] - b[t];
        partial[t] = d * d;
    }
}
