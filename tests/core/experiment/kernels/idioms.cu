// CUDA's usual idioms. Each must get sensible guesses.
const int TILE_DIM = 32;
const int BLOCK_ROWS = 8;
#define BLOCKSIZE 32

__global__ void transpose(float* odata, const float* idata, int width, int height) {
    __shared__ float tile[TILE_DIM][TILE_DIM + 1];
    int x = blockIdx.x * TILE_DIM + threadIdx.x;
    int y = blockIdx.y * TILE_DIM + threadIdx.y;
    for (int j = 0; j < TILE_DIM; j += BLOCK_ROWS) tile[threadIdx.y + j][threadIdx.x] = idata[(y + j) * width + x];
    __syncthreads();
    x = blockIdx.y * TILE_DIM + threadIdx.x;
    y = blockIdx.x * TILE_DIM + threadIdx.y;
    for (int j = 0; j < TILE_DIM; j += BLOCK_ROWS) odata[(y + j) * height + x] = tile[threadIdx.x][threadIdx.y + j];
}

__global__ void gemm(int M, int N, int K, float alpha, const float* A, const float* B, float beta, float* C) {
    __shared__ float a[BLOCKSIZE * BLOCKSIZE], b[BLOCKSIZE * BLOCKSIZE];
    const unsigned col = threadIdx.x % BLOCKSIZE;
    const unsigned row = threadIdx.x / BLOCKSIZE;
    A += blockIdx.x * BLOCKSIZE * K;
    B += blockIdx.y * BLOCKSIZE;
    C += blockIdx.x * BLOCKSIZE * N + blockIdx.y * BLOCKSIZE;
    float sum = 0;
    for (int t = 0; t < K; t += BLOCKSIZE) {
        a[row * BLOCKSIZE + col] = A[row * K + col];
        b[row * BLOCKSIZE + col] = B[row * N + col];
        __syncthreads();
        A += BLOCKSIZE;
        B += BLOCKSIZE * N;
        for (int k = 0; k < BLOCKSIZE; ++k) sum += a[row * BLOCKSIZE + k] * b[k * BLOCKSIZE + col];
        __syncthreads();
    }
    C[row * N + col] = alpha * sum + beta * C[row * N + col];
}

__global__ void reduce(const float* in, float* out, unsigned n) {
    extern __shared__ float partial[];
    unsigned tid = threadIdx.x;
    unsigned i = blockIdx.x * (blockDim.x * 2) + threadIdx.x;
    partial[tid] = (i < n ? in[i] : 0) + (i + blockDim.x < n ? in[i + blockDim.x] : 0);
    for (unsigned s = blockDim.x / 2; s > 0; s >>= 1) {
        __syncthreads();
        if (tid < s) partial[tid] += partial[tid + s];
    }
    if (tid == 0) out[blockIdx.x] = partial[0];
}

__global__ void scale_rows(float* out, const float* inp, int N, int C) {
    const float* x = inp + blockIdx.x * C;
    float* y = &out[blockIdx.x * C];
    for (int i = threadIdx.x; i < C; i += blockDim.x) y[i] = x[i] / x[0];
}

__global__ void total(const float* x, float* sum, int n) {
    int i = threadIdx.x + blockIdx.x * blockDim.x;
    while (i < n) {
        atomicAdd(sum, x[i]);
        i += blockDim.x * gridDim.x;
    }
}

__global__ void reverse(int* d, int n) {
    __shared__ int s[64];
    s[threadIdx.x] = d[threadIdx.x];
    __syncthreads();
    d[threadIdx.x] = s[n - threadIdx.x - 1];
}

__global__ void copy4(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n / 4) reinterpret_cast<float4*>(out)[i] = reinterpret_cast<const float4*>(in)[i];
}
