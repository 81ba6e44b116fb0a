// The kernels of patterns.cu, which must cost the same.
#define N 128
#define X get_local_id(0)
#define Y get_local_id(1)

kernel void transpose_naive(global const float* x, global float* y) {
    y[get_global_id(0) * N + get_global_id(1)] = x[get_global_id(1) * N + get_global_id(0)];
}

#define TRANSPOSE(name, padding)                                                                                       \
    kernel void name(global const float* x, global float* y) {                                                         \
        local float tile[32][32 + padding];                                                                            \
        tile[Y][X] = x[get_global_id(1) * N + get_global_id(0)];                                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        y[(get_group_id(0) * 32 + Y) * N + get_group_id(1) * 32 + X] = tile[X][Y];                                     \
    }
TRANSPOSE(transpose_tiled, 0)
TRANSPOSE(transpose_padded, 1)

void reduce(global const float* x, global float* y, local float* sums, bool interleaved) {
    const int t = X;
    sums[t] = x[get_global_id(0)];
    for (int step = 1; step < 256; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        const int active = 128 / step;
        if (t < active) {
            const int at = interleaved ? 2 * step * t : t;
            sums[at] += sums[at + (interleaved ? step : active)];
        }
    }
    if (t == 0) {
        y[get_group_id(0)] = sums[0];
    }
}
kernel void reduce_interleaved(global const float* x, global float* y) {
    local float sums[256];
    reduce(x, y, sums, true);
}
kernel void reduce_sequential(global const float* x, global float* y) {
    local float sums[256];
    reduce(x, y, sums, false);
}

kernel void copy_vectors(global const float4* x, global float4* y) {
    y[get_global_id(0)] = x[get_global_id(0)].wzyx;
}
