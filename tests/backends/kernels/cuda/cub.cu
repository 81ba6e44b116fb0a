// A scan of ones gives each thread its own rank.
#define CUB_STDERR
#include <cub/cub.cuh>
#include <stdint.h>
__global__ void k(const float* x, float* y) {
    using Scan = cub::BlockScan<int32_t, 64>;
    __shared__ Scan::TempStorage storage;
    int32_t rank;
    Scan(storage).ExclusiveSum(1, rank);
    y[blockIdx.x * 64 + rank] = 2 * x[blockIdx.x * 64 + threadIdx.x] + 1;
}
