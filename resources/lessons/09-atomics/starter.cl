#define BINS 16

// bins[b] counts the elements of x that equal b.
// It starts as zeros. A block has 256 threads.
__kernel void histogram(__global const int* x,
                        __global int* bins, int n) {
    int i = get_global_id(0);
    if (i < n) {
        // TODO: other threads are doing this too.
        bins[x[i]] += 1;
    }
}
