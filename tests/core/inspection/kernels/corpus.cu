// Kernels with one fault each, which FIXED mends. The line on which it must be found says which kind it is.
// Each runs as 4 blocks of 64 threads. x has n = 200 numbers, y has 200 unwritten ones, and wide has 16,384.
#ifdef FIXED
#define FAULT(faulty, mended) mended
#else
#define FAULT(faulty, mended) faulty
#endif
#define KERNEL(name) __global__ void name(const float* x, float* y, float* wide, int n)
#define T int(threadIdx.x)
#define I int(blockIdx.x * blockDim.x + threadIdx.x)

KERNEL(no_bounds_test) {
    if (FAULT(true, I < n))
        y[I] = 1; // out_of_bounds
}
KERNEL(off_by_one) {
    if (FAULT(I <= n, I < n))
        wide[I] = x[I]; // out_of_bounds
}
KERNEL(stencil_before_the_start) {
    if (I < n)
        y[I] = x[FAULT(I - 1, max(I - 1, 0))]; // out_of_bounds
}
KERNEL(vector_over_the_end) {
    if (4 * I < FAULT(n + 4, n))
        reinterpret_cast<float4*>(wide)[I] = reinterpret_cast<const float4*>(x)[I]; // out_of_bounds
}
KERNEL(tile_too_small) {
    __shared__ float tile[FAULT(32, 64)];
    tile[T] = T; // out_of_bounds
    __syncthreads();
    wide[I] = tile[T];
}
KERNEL(dynamic_shared_too_small) {
    extern __shared__ float buffer[];
    buffer[FAULT(T + 1, T)] = T; // out_of_bounds
}
KERNEL(row_too_short) {
    __shared__ float tile[9][FAULT(7, 8)];
    tile[T / 8][T % 8] = T; // out_of_bounds
}
KERNEL(own_array_too_small) {
    float sums[5] = {};
    for (int k = 0; FAULT(k <= 5, k < 5); ++k)
        sums[k] += k; // out_of_bounds
    wide[I] = sums[T % 5];
}
KERNEL(memcpy_past_the_end) {
    float value;
    memcpy(&value, x + FAULT(I, I % n), sizeof value); // out_of_bounds
    wide[I] = value;
}
__device__ float2 twice(float2 pair) {
    return {2 * pair.x, 2 * pair.y};
}
KERNEL(vector_straight_into_a_call) {
    wide[I] = twice(reinterpret_cast<const float2*>(x)[FAULT(I, I % 100)]).x; // out_of_bounds
}
KERNEL(vector_straight_from_a_call) {
    if (I < FAULT(n, n / 2))
        reinterpret_cast<float2*>(y)[I] = twice({1, 2}); // out_of_bounds
}
__constant__ float weights[4] = {1, 2, 3, 4};
KERNEL(constant_table_overrun) {
    wide[I] = weights[T % FAULT(5, 4)]; // out_of_bounds
}
KERNEL(null_pointer) {
    float* target = FAULT(nullptr, wide);
    target[I] = 1; // out_of_bounds
}
__device__ float load(const float* from, int at) {
    return __ldg(from + at); // out_of_bounds
}
KERNEL(overrun_in_a_function) {
    wide[I] = load(x, FAULT(I, I % n));
}

KERNEL(no_barrier_after_the_load) {
    __shared__ float tile[64];
    tile[T] = T;
    FAULT(, __syncthreads());
    wide[I] = tile[63 - T]; // race
}
KERNEL(no_barrier_before_the_next_tile) {
    __shared__ float tile[64];
    float sum = 0;
    for (int round = 0; round < 2; ++round) {
        tile[T] = T + round;
        __syncthreads();
        sum += tile[63 - T]; // race
        FAULT(, __syncthreads());
    }
    wide[I] = sum;
}
KERNEL(sum_without_atomics) {
    FAULT(wide[0] += 1, atomicAdd(wide, 1.0f)); // race
}
KERNEL(histogram_without_atomics) {
    __shared__ int bins[64];
    bins[T] = 0;
    __syncthreads();
    FAULT(++bins[T % 8], atomicAdd(bins + T % 8, 1)); // race
}
KERNEL(bins_read_too_early) {
    __shared__ int bins[64];
    bins[T] = 0;
    __syncthreads();
    atomicAdd(bins + 63 - T, 1);
    FAULT(, __syncthreads());
    wide[I] = bins[T]; // race
}
KERNEL(blocks_write_one_place) {
    wide[FAULT(T, I)] = I; // race
}
KERNEL(barrier_does_not_span_blocks) {
    wide[I] = I;
    __syncthreads();
    wide[256 + I] = wide[FAULT((I + 64) % 256, I ^ 1)]; // race
}
KERNEL(warp_taken_to_be_in_step) {
    __shared__ volatile float sums[64];
    sums[T] = T;
    FAULT(, __syncwarp());
    wide[I] = sums[T ^ 1]; // race
}
KERNEL(warp_barrier_for_a_block) {
    __shared__ float tile[64];
    tile[T] = T;
    FAULT(__syncwarp(), __syncthreads());
    wide[I] = tile[T ^ 32]; // race
}

KERNEL(accumulates_into_an_unwritten_output) {
    if (I < n)
        FAULT(y[I] += x[I], y[I] = x[I]); // uninitialized
}
KERNEL(tile_filled_in_part) {
    __shared__ float tile[64];
    if (FAULT(I < n, true))
        tile[T] = I < n ? x[I] : 0;
    __syncthreads();
    wide[I] = tile[63 - T]; // uninitialized
}
KERNEL(counter_never_cleared) {
    __shared__ int count;
    if (FAULT(false, T == 0))
        count = 0;
    __syncthreads();
    atomicAdd(&count, 1); // uninitialized
}

KERNEL(barrier_in_a_branch) {
    if (FAULT(T < 16, blockIdx.x < 2))
        __syncthreads(); // barrier_divergence
}
KERNEL(barrier_after_a_return) {
    if (FAULT(I >= n, false))
        return;
    __syncthreads(); // barrier_divergence
}
KERNEL(barrier_in_an_uneven_loop) {
    for (int i = FAULT(T, 0); i < 100; i += 64)
        __syncthreads(); // barrier_divergence
}
KERNEL(mask_names_absent_lanes) {
    if (T % 32 < 16)
        wide[I] = __shfl_sync(FAULT(0xffffffff, 0xffff), 1.0f, 0); // barrier_divergence
    __syncthreads();
}

KERNEL(strided_write) {
    wide[FAULT(I * 32, I)] = 1; // uncoalesced
}
KERNEL(a_chunk_for_each_thread) {
    float sum = 0;
    for (int k = 0; k < 8; ++k)
        sum += wide[FAULT(8 * I + k, 256 * k + I)]; // uncoalesced
    if (I < n)
        y[I] = sum;
}
KERNEL(column_of_a_tile) {
    __shared__ float tile[64][FAULT(32, 33)];
    tile[T][0] = T; // bank_conflict
}
KERNEL(every_other_word) {
    __shared__ float pairs[128];
    pairs[FAULT(2 * T, T)] = T; // bank_conflict
}

// These are right as they stand, although each looks wrong.
KERNEL(all_write_the_same_flag) {
    wide[0] = 1;
}
KERNEL(neighbouring_bytes) {
    __shared__ char letters[64];
    letters[T] = T;
    wide[I] = letters[T];
}
KERNEL(loop_around_compare_and_swap) {
    int* largest = reinterpret_cast<int*>(wide);
    for (int old = *largest, seen = ~old; seen != old;) {
        seen = old;
        old = atomicCAS(largest, seen, max(seen, I));
    }
}
__device__ unsigned tickets;
KERNEL(last_block_adds_up) {
    if (T == 0) {
        wide[blockIdx.x] = blockIdx.x + 1;
        __threadfence();
        if (atomicInc(&tickets, 3) == 3)
            y[0] = wide[0] + wide[1] + wide[2] + wide[3];
    }
}
KERNEL(tile_walked_as_one_row) {
    __shared__ float tile[8][8];
    float* all = &tile[0][0];
    all[T] = T;
    wide[I] = tile[T / 8][T % 8];
}
