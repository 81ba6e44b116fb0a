// Multiplies each row of x by that row's factor.
__kernel void scale(__global const float* x,
                    __global const float* factor,
                    __global float* y, int height,
                    int width) {
    int t = get_global_id(0);
    if (t < height * width) {
        // TODO: neighbours should share a row.
        int row = t % height;
        int column = t / height;
        int i = row * width + column;
        y[i] = x[i] * factor[row];
    }
}
