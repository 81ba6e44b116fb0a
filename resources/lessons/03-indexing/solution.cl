// y is x, mirrored from left to right.
__kernel void mirror(__global const float* x,
                     __global float* y, int height,
                     int width) {
    int column = get_global_id(0);
    int row = get_global_id(1);
    if (row < height && column < width) {
        int start = row * width;
        y[start + column] = x[start + width - 1 - column];
    }
}
