// Each kernel checks its own results, on the emulator and on a GPU alike. It runs as 3 blocks of 32 by 3 threads.
// report[0] counts the checks, and report[1] holds the last line on which one failed.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
namespace cg = cooperative_groups;

#define CHECK(condition) (atomicAdd(report, 1), (condition) ? 0 : atomicMax(report + 1, __LINE__))
#define RANK (threadIdx.y * 32 + threadIdx.x)
#define LANE int(threadIdx.x)
constexpr unsigned full = 0xffffffff;

__device__ bool near(double value, double expected) {
    return fabs(value - expected) <= 1e-5 * fabs(expected);
}

__shared__ int at_file_scope[96];
__global__ void shared_memory(int* report) {
    __shared__ int fixed[96], second[96];
    extern __shared__ int dynamic[];
    fixed[RANK] = RANK + 1000 * blockIdx.x;
    second[RANK] = -RANK;
    dynamic[RANK] = 2 * RANK;
    at_file_scope[RANK] = 3 * RANK;
    __syncthreads();
    const int other = 95 - RANK;
    CHECK(fixed[other] == other + 1000 * blockIdx.x && second[other] == -other);
    CHECK(dynamic[other] == 2 * other && at_file_scope[other] == 3 * other);
    CHECK(__syncthreads_count(RANK % 3 == 0) == 32);
    CHECK(__syncthreads_or(RANK == 95) && !__syncthreads_and(RANK != 95));
    CHECK(gridDim.x == 3 && blockDim.y == 3 && blockDim.z == 1 && warpSize == 32);
}

__constant__ int primes[4] = {2, 3, 5, 7};
static __constant__ float from_host;
__device__ int untouched;
__global__ void constants(int* report) {
    CHECK(primes[RANK % 4] == "\2\3\5\7"[RANK % 4] && from_host == 2.5f && untouched == 0);
}

__global__ void shuffles(int* report) {
    CHECK(__shfl_sync(full, RANK, 5) == RANK - LANE + 5);
    CHECK(__shfl_sync(full, LANE, 11, 8) == LANE / 8 * 8 + 3);
    CHECK(__shfl_up_sync(full, LANE, 3, 16) == (LANE % 16 < 3 ? LANE : LANE - 3));
    CHECK(__shfl_down_sync(full, LANE + 0.5, 3, 16) == (LANE % 16 > 12 ? LANE : LANE + 3) + 0.5);
    CHECK(__shfl_xor_sync(full, LANE * 1.0f, 5) == (LANE ^ 5));
    CHECK(__shfl_xor_sync(full, LANE, 16, 16) == LANE % 16);
    // The two halves of a warp go their own ways.
    const int first = LANE < 16 ? __shfl_sync(0xffff, LANE, 0) : __shfl_sync(0xffff0000, LANE, 16);
    CHECK(first == LANE / 16 * 16);
}

__global__ void votes(int* report) {
    CHECK(__ballot_sync(full, LANE % 2) == 0xaaaaaaaa);
    CHECK(__any_sync(full, LANE == 7) && !__all_sync(full, LANE != 7) && __all_sync(full, 1));
    CHECK(__match_any_sync(full, LANE / 8) == 0xffu << LANE / 8 * 8);
    int same = 0;
    CHECK(__match_all_sync(full, threadIdx.y, &same) == full && same);
    if (LANE >= 20) {
        return;
    }
    CHECK(__ballot_sync(0xfffff, 1) == 0xfffff);
}

__global__ void atomics(int* report) {
    __shared__ int sum, least, swapped;
    __shared__ unsigned wrapped, bits;
    __shared__ float real;
    __shared__ double wide;
    if (RANK == 0) {
        sum = least = swapped = wrapped = bits = real = wide = 0;
    }
    __syncthreads();
    atomicAdd(&sum, RANK);
    atomicMin(&least, -int(RANK));
    atomicInc(&wrapped, 9);
    atomicOr(&bits, 1u << LANE / 2);
    atomicAdd(&real, 0.5f);
    atomicAdd(&wide, 0.25);
    CHECK(__syncthreads_count(atomicCAS(&swapped, 0, RANK + 1) == 0) == 1);
    CHECK(sum == 95 * 48 && least == -95 && wrapped == 6 && bits == 0xffff && real == 48 && wide == 24);
}

__global__ void vectors_and_maths(int* report) {
    CHECK(alignof(float4) == 16 && sizeof(float3) == 12 && alignof(short2) == 4 && alignof(uchar4) == 4);
    const float x = 0.25f + blockIdx.y;
    CHECK(make_float4(1, 2, x, 4).z == x && dim3(3).y == 1);
    CHECK(near(rsqrtf(x), 2) && near(rsqrt(4.0 * x), 1) && near(__expf(x), 1.2840254) && near(__logf(x), -1.3862944));
    CHECK(near(sinpif(x), 0.70710678) && cospif(2 * x) == 0 && near(erfinvf(x), 0.22531206) && near(normcdff(x), 0.59870633));
    CHECK(__saturatef(-x) == 0 && near(__fdividef(x, 4), 0.0625) && __fmaf_rn(x, 8, 1) == 3);
    CHECK(__float2int_rn(10 * x) == 2 && __float2int_ru(x) == 1 && __float2int_rz(1e20f * x) == INT_MAX);
    CHECK(__float_as_uint(x) == 0x3e800000 && __int_as_float(0x3e800000) == x);
    const unsigned word = 0x00f01234 + blockIdx.y;
    CHECK(__popc(word) == 9 && __clz(word) == 8 && __ffs(word) == 3 && __brev(word) == 0x2c480f00 && __clz(blockIdx.y) == 32);
    CHECK(__umulhi(word, 1u << 20) == 0xf01 && __byte_perm(word, 0xaa, 0x4012) == 0xaa3412f0);
    CHECK(__funnelshift_l(0x80000000, word, 1) == 2 * word + 1 && __dp4a(0x01ff0102, int(word), 1) == 139);
    CHECK(min(word, 5) == 5 && max(-1, int(word)) == word && max(x, NAN) == x);
}

__device__ int sum_of(cg::thread_group group, int* scratch, int value) {
    const int rank = group.thread_rank();
    for (int reach = group.size() / 2; reach > 0; reach /= 2) {
        scratch[rank] = value;
        group.sync();
        value += rank < reach ? scratch[rank + reach] : 0;
        group.sync();
    }
    return value;
}

__global__ void groups(int* report) {
    const cg::thread_block block = cg::this_thread_block();
    CHECK(block.thread_rank() == RANK && block.size() == 96 && block.group_index().x == blockIdx.x);
    CHECK(cg::this_grid().thread_rank() == 96 * blockIdx.x + RANK);
    const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
    const int rank = RANK % 8;
    CHECK(tile.thread_rank() == rank && tile.meta_group_rank() == RANK / 8 && tile.meta_group_size() == 12);
    CHECK(tile.shfl(RANK, 2) == RANK - rank + 2 && tile.shfl_down(rank, 3) == (rank < 5 ? rank + 3 : rank));
    CHECK(tile.ballot(rank < 3) == 7 && tile.any(rank == 7) && !tile.all(rank == 7));
    CHECK(cg::reduce(tile, rank, cg::plus<int>()) == 28 && cg::reduce(tile, rank, cg::greater<int>()) == 7);
    CHECK(cg::inclusive_scan(tile, 1) == rank + 1 && cg::exclusive_scan(tile, 2) == 2 * rank);
    __shared__ int scratch[96];
    const int sum = sum_of(cg::tiled_partition(block, 16), scratch + RANK / 16 * 16, 1);
    CHECK(RANK % 16 != 0 || sum == 16);
    cg::sync(block);
}

template <typename T, int size>
__global__ void templates(int* report) {
    __shared__ T table[size];
    table[RANK % size] = T(size);
    __syncthreads();
    CHECK(sizeof table == size * sizeof(T) && table[size - 1] == size);
}
void launch() {
    templates<double, 12><<<3, 96>>>(nullptr);
}
