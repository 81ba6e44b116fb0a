// Kernels with one fault each, which FIXED mends. The line on which it must be found says which kind it is.
// Each runs as 4 groups of 64 items. x has n = 200 numbers, y has 200 unwritten ones, and wide has 16,384.
#ifdef FIXED
#define FAULT(faulty, mended) mended
#else
#define FAULT(faulty, mended) faulty
#endif
#define KERNEL(name) kernel void name(global const float* x, global float* y, global float* wide, int n)
#define T (int)get_local_id(0)
#define I (int)get_global_id(0)
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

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
        vstore4(vload4(I, x), I, wide); // out_of_bounds
}
KERNEL(tile_too_small) {
    local float tile[FAULT(32, 64)];
    tile[T] = T; // out_of_bounds
    BARRIER;
    wide[I] = tile[T];
}
KERNEL(row_too_short) {
    local float tile[9][FAULT(7, 8)];
    tile[T / 8][T % 8] = T; // out_of_bounds
}
KERNEL(own_array_too_small) {
    float sums[4] = {0};
    for (int k = 0; FAULT(k <= 4, k < 4); ++k)
        sums[k] += k; // out_of_bounds
    wide[I] = sums[T % 4];
}
constant float weights[4] = {1, 2, 3, 4};
KERNEL(constant_table_overrun) {
    wide[I] = weights[T % FAULT(5, 4)]; // out_of_bounds
}
KERNEL(null_pointer) {
    global float* target = FAULT(0, wide);
    target[I] = 1; // out_of_bounds
}
float load(global const float* from, int at) {
    return from[at]; // out_of_bounds
}
KERNEL(overrun_in_a_function) {
    wide[I] = load(x, FAULT(I, I % n));
}
KERNEL(copy_past_the_end) {
    local float tile[64];
    const int first = get_group_id(0) * 64;
    event_t done = async_work_group_copy(tile, x + first, FAULT(64, min(64, n - first)), 0);
    wait_group_events(1, &done); // out_of_bounds
    if (I < n)
        y[I] = tile[T];
}

KERNEL(no_barrier_after_the_load) {
    local float tile[64];
    tile[T] = T;
    FAULT(, BARRIER);
    wide[I] = tile[63 - T]; // race
}
KERNEL(no_barrier_before_the_next_tile) {
    local float tile[64];
    float sum = 0;
    for (int round = 0; round < 2; ++round) {
        tile[T] = T + round;
        BARRIER;
        sum += tile[63 - T]; // race
        FAULT(, BARRIER);
    }
    wide[I] = sum;
}
KERNEL(count_without_atomics) {
    global int* count = (global int*)wide;
    FAULT(*count += 1, atomic_inc(count)); // race
}
KERNEL(histogram_without_atomics) {
    local int bins[64];
    bins[T] = 0;
    BARRIER;
    FAULT(++bins[T % 8], atomic_add(bins + T % 8, 1)); // race
}
KERNEL(bins_read_too_early) {
    local int bins[64];
    bins[T] = 0;
    BARRIER;
    atomic_inc(bins + 63 - T);
    FAULT(, BARRIER);
    wide[I] = bins[T]; // race
}
KERNEL(groups_write_one_place) {
    wide[FAULT(T, I)] = I; // race
}
KERNEL(barrier_does_not_span_groups) {
    wide[I] = I;
    BARRIER;
    wide[256 + I] = wide[FAULT((I + 64) % 256, I ^ 1)]; // race
}
KERNEL(a_fence_is_no_barrier) {
    local float tile[64];
    tile[T] = T;
    FAULT(mem_fence(CLK_LOCAL_MEM_FENCE), BARRIER);
    wide[I] = tile[T ^ 1]; // race
}

KERNEL(accumulates_into_an_unwritten_output) {
    if (I < n)
        FAULT(y[I] += x[I], y[I] = x[I]); // uninitialized
}
KERNEL(tile_filled_in_part) {
    local float tile[64];
    if (FAULT(I < n, true))
        tile[T] = I < n ? x[I] : 0;
    BARRIER;
    wide[I] = tile[63 - T]; // uninitialized
}
KERNEL(counter_never_cleared) {
    local int count;
    if (FAULT(false, T == 0))
        count = 0;
    BARRIER;
    atomic_inc(&count); // uninitialized
}
KERNEL(wrong_part_of_a_vector) {
    local float2 pairs[16];
    if (T < 16) {
        pairs[T].x = T;
        wide[I] = pairs[T].FAULT(y, x); // uninitialized
    }
}

KERNEL(barrier_in_a_branch) {
    if (FAULT(T < 16, get_group_id(0) < 2))
        BARRIER; // barrier_divergence
}
KERNEL(barrier_after_a_return) {
    if (FAULT(I >= n, false))
        return;
    BARRIER; // barrier_divergence
}
KERNEL(barrier_in_an_uneven_loop) {
    for (int i = FAULT(T, 0); i < 100; i += 64)
        BARRIER; // barrier_divergence
}
KERNEL(a_barrier_in_each_branch) {
    if (FAULT(T < 32, n > 0))
        BARRIER; // barrier_divergence
    else
        BARRIER;
}

KERNEL(strided_write) {
    wide[FAULT(I * 32, I)] = 1; // uncoalesced
}
KERNEL(a_chunk_for_each_item) {
    float sum = 0;
    for (int k = 0; k < 8; ++k)
        sum += wide[FAULT(8 * I + k, 256 * k + I)]; // uncoalesced
    if (I < n)
        y[I] = sum;
}
typedef struct {
    float mass, position[3];
} Particle;
KERNEL(array_of_structs) {
    FAULT(((global Particle*)wide)[I].mass, wide[I]) = 1; // uncoalesced
}
KERNEL(column_of_a_tile) {
    local float tile[64][FAULT(32, 33)];
    tile[T][0] = T; // bank_conflict
}
KERNEL(every_other_word) {
    local float pairs[128];
    pairs[FAULT(2 * T, T)] = T; // bank_conflict
}

// These are right as they stand, although each looks wrong.
KERNEL(all_write_the_same_flag) {
    wide[0] = 1;
}
KERNEL(neighbouring_bytes) {
    local char letters[64];
    letters[T] = T;
    wide[I] = letters[T];
}
KERNEL(loop_around_compare_and_swap) {
    global int* largest = (global int*)wide;
    for (int old = *largest, seen = ~old; seen != old;) {
        seen = old;
        old = atomic_cmpxchg(largest, seen, max(seen, I));
    }
}
KERNEL(last_group_adds_up) {
    global uint* tickets = (global uint*)wide + 100;
    if (T == 0) {
        wide[get_group_id(0)] = get_group_id(0) + 1;
        mem_fence(CLK_GLOBAL_MEM_FENCE);
        if (atomic_inc(tickets) % 4 == 3)
            y[0] = wide[0] + wide[1] + wide[2] + wide[3];
    }
}
KERNEL(tile_walked_as_one_row) {
    local float tile[8][8];
    local float* all = &tile[0][0];
    all[T] = T;
    wide[I] = tile[T / 8][T % 8];
}
