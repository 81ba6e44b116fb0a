#define BINS 16

// bins[b] counts the elements of x that equal b.
// It starts as zeros. A block has 256 threads.
__kernel void histogram(__global const int* x,
                        __global int* bins, int n) {
    __local int own[BINS];
    int t = get_local_id(0);
    int i = get_global_id(0);

    if (t < BINS) {
        own[t] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (i < n) {
        atomic_add(&own[x[i]], 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    if (t < BINS) {
        atomic_add(&bins[t], own[t]);
    }
}
