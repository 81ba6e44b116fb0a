#define BLOCK 256 // threads in a block

// Adds all of x to total[0], which starts as 0.
__global__ void add_up(const int* x, int* total, int n) {
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK + t;

    // TODO: add up the block's elements in a tree.
    if (i < n) {
        atomicAdd(total, x[i]);
    }
}
