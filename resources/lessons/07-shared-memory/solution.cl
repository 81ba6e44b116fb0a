#define BLOCK 128 // threads in a block
#define TAPS 9

// y[i] is the mean of x[i] to x[i + 8].
// y has n elements, and x has n + 8.
__kernel void smooth(__global const float* x,
                     __global float* y, int n) {
    __local float tile[BLOCK + TAPS - 1];
    int t = get_local_id(0);
    int i = get_group_id(0) * BLOCK + t;

    int length = n + TAPS - 1;
    if (i < length) {
        tile[t] = x[i];
    }
    if (t < TAPS - 1 && i + BLOCK < length) {
        tile[t + BLOCK] = x[i + BLOCK]; // the halo
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (i < n) {
        float sum = 0.0f;
        for (int k = 0; k < TAPS; ++k) {
            sum += tile[t + k];
        }
        y[i] = sum / TAPS;
    }
}
