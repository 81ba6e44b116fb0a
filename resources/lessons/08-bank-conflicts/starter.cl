#define TILE 32 // a block is 32 x 8 threads

// y is x with rows and columns exchanged.
__kernel void transpose(__global const float* x,
                        __global float* y, int height,
                        int width) {
    // TODO: spread each column over the banks.
    __local float tile[TILE][TILE];
    int tx = get_local_id(0);
    int ty = get_local_id(1);
    int left = get_group_id(0) * TILE;
    int top = get_group_id(1) * TILE;

    for (int r = ty; r < TILE; r += 8) {
        if (top + r < height && left + tx < width) {
            int from = (top + r) * width + left + tx;
            tile[r][tx] = x[from];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int r = ty; r < TILE; r += 8) {
        if (left + r < width && top + tx < height) {
            int to = (left + r) * height + top + tx;
            y[to] = tile[tx][r];
        }
    }
}
