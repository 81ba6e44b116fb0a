#define BLOCK 64 // threads in a block

// A block does one row, of n elements.
__kernel void softmax(__global const float* x,
                      __global float* y, int n) {
    __local float part[BLOCK];
    int t = get_local_id(0);
    x += get_group_id(0) * n;
    y += get_group_id(0) * n;

    // TODO: make this the maximum of the row.
    float top = 0.0f;

    float sum = 0.0f;
    for (int i = t; i < n; i += BLOCK) {
        sum += exp(x[i] - top);
    }
    part[t] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = BLOCK / 2; s > 0; s /= 2) {
        if (t < s) {
            part[t] += part[t + s];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    sum = part[0];

    for (int i = t; i < n; i += BLOCK) {
        y[i] = exp(x[i] - top) / sum;
    }
}
