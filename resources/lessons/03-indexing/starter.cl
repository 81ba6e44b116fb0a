// y is x, mirrored from left to right.
__kernel void mirror(__global const float* x,
                     __global float* y, int height,
                     int width) {
    int column = get_global_id(0);
    // TODO: find the row, guard it, and use it.
    if (column < width) {
        y[column] = x[column];
    }
}
