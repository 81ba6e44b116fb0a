// Well-known patterns of access, over a matrix of 128 by 128.
constexpr int n = 128;

__global__ void transpose_naive(const float* x, float* y) {
    const int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 32 + threadIdx.y;
    y[column * n + row] = x[row * n + column];
}

template <int padding>
__device__ void transpose(const float* x, float* y) {
    __shared__ float tile[32][32 + padding];
    tile[threadIdx.y][threadIdx.x] = x[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    y[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
__global__ void transpose_tiled(const float* x, float* y) { transpose<0>(x, y); }
__global__ void transpose_padded(const float* x, float* y) { transpose<1>(x, y); }

template <bool interleaved>
__device__ void reduce(const float* x, float* y) {
    __shared__ float sums[256];
    const int t = threadIdx.x;
    sums[t] = x[blockIdx.x * 256 + t];
    for (int step = 1; step < 256; step *= 2) {
        __syncthreads();
        const int active = 128 / step;
        if (t < active) {
            const int at = interleaved ? 2 * step * t : t;
            sums[at] += sums[at + (interleaved ? step : active)];
        }
    }
    if (t == 0) {
        y[blockIdx.x] = sums[0];
    }
}
__global__ void reduce_interleaved(const float* x, float* y) { reduce<true>(x, y); }
__global__ void reduce_sequential(const float* x, float* y) { reduce<false>(x, y); }

__global__ void copy_vectors(const float4* x, float4* y) {
    const int i = blockIdx.x * 256 + threadIdx.x;
    const float4 value = x[i];
    y[i] = make_float4(value.w, value.z, value.y, value.x);
}
