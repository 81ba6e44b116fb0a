#include <lathe/portable.h> // one source for OpenCL and CUDA

// Scores each pair of points: 0 where they meet, and lower the further apart they are.
KERNEL void closeness(GLOBAL const float* q, GLOBAL const float* p, GLOBAL float* scores, int queries, int keys,
                      float sharpness) {
    const size_t key = GLOBAL_ID(0);
    const size_t query = GLOBAL_ID(1);
    if (query < queries && key < keys) {
        const float gap = q[query] - p[key];
        scores[query * keys + key] = -sharpness * gap * gap;
    }
}
