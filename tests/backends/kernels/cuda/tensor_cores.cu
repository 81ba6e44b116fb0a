// args = ["x", "y", "h", 2]
#include <cuda_fp16.h>
#include <mma.h>
using namespace nvcuda;
__global__ void k(const float* x, float* y, half* h, half a) {
    __shared__ __align__(32) half diagonal[256];
    if (blockIdx.x != 0) return;
    for (int i = threadIdx.x; i < 256; i += blockDim.x) {
        h[i] = __float2half(x[i]);
        diagonal[i] = i % 17 == 0 ? a : __float2half(0);
    }
    __syncthreads();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> right;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
    wmma::fill_fragment(sum, 1.0f);
    wmma::load_matrix_sync(left, h, 16);
    wmma::load_matrix_sync(right, diagonal, 16);
    wmma::mma_sync(sum, left, right, sum);
    wmma::store_matrix_sync(y, sum, 16, wmma::mem_row_major);
}
