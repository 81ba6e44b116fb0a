#define BLOCK 256 // threads in a block

// Adds all of x to total[0], which starts as 0.
__kernel void add_up(__global const int* x,
                     __global int* total, int n) {
    __local int sums[BLOCK];
    int t = get_local_id(0);
    int i = get_group_id(0) * BLOCK + t;

    sums[t] = i < n ? x[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int s = BLOCK / 2; s > 0; s /= 2) {
        if (t < s) {
            sums[t] += sums[t + s];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (t == 0) {
        atomic_add(total, sums[0]);
    }
}
