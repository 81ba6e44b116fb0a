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

    // TODO: replace this loop by 8 rounds.
    int sum = 0;
    for (int k = 0; k <= t; ++k) {
        sum += sums[k];
    }

    if (t < n) {
        y[i] = sum;
    }
}
