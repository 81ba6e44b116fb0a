#define BLOCK 256 // threads in a block

// y[row][t] is the sum of x[row][0] to x[row][t].
// A block does one row, of n <= BLOCK elements.
__kernel void scan(__global const int* x, __global int* y,
                   int n) {
    __local int sums[BLOCK];
    int t = get_local_id(0);
    int i = get_group_id(0) * n + t;

    sums[t] = t < n ? x[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int d = 1; d < BLOCK; d *= 2) {
        int left = t >= d ? sums[t - d] : 0;
        barrier(CLK_LOCAL_MEM_FENCE); // all have read
        sums[t] += left;
        barrier(CLK_LOCAL_MEM_FENCE); // all have written
    }

    if (t < n) {
        y[i] = sums[t];
    }
}
