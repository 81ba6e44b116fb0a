// shared_bytes = 65536
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
__global__ void k(const float* x, float* y) {
    extern __shared__ float tile[];
    const cg::thread_block block = cg::this_thread_block();
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    tile[16000 + threadIdx.x] = x[i];
    block.sync();
    y[i] = 2 * tile[16000 + threadIdx.x] + cg::reduce(cg::tiled_partition<32>(block), 1.0f / 32, cg::plus<float>());
}
