#define BLOCK 256 // threads in a block

// Adds all of x to total[0], which starts as 0.
__kernel void add_up(__global const int* x,
                     __global int* total, int n) {
    int t = get_local_id(0);
    int i = get_group_id(0) * BLOCK + t;

    // TODO: add up the block's elements in a tree.
    if (i < n) {
        atomic_add(total, x[i]);
    }
}
