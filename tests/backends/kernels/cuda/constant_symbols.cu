// args = ["y"]; symbols = { table = "x", "line::a" = 2.0, b = { i64 = 1 } }
__constant__ float table[512];
namespace line { __constant__ float a = 5; }
__device__ long long b;
__global__ void k(float* y) {
    y[blockIdx.x * blockDim.x + threadIdx.x] = line::a * table[blockIdx.x * blockDim.x + threadIdx.x] + b;
}
