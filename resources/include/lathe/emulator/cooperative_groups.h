// Cooperative groups: the block, its tiles and the coalesced lanes of a warp.
#pragma once
#pragma GCC system_header

namespace cooperative_groups {

// clang-format off
/// A block, or with `lanes_` a part of a warp.
class thread_group {
public:
    LATHE_BUILTIN explicit thread_group(unsigned lanes = 0) : lanes_(lanes) {}
    LATHE_BUILTIN void sync() const { lanes_ == 0 ? __syncthreads() : __syncwarp(lanes_); }
    unsigned num_threads() const { return lanes_ == 0 ? blockDim.x * blockDim.y * blockDim.z : __popc(lanes_); }
    unsigned size() const { return num_threads(); }
    unsigned thread_rank() const { return lanes_ == 0 ? lathe_thread_rank() : __popc(lanes_ & ((1U << lathe_lane()) - 1)); }

protected:
    unsigned lanes_;
};

class thread_block : public thread_group {
public:
    LATHE_BUILTIN static void sync() { __syncthreads(); }
    static dim3 group_index() { return blockIdx; }
    static dim3 thread_index() { return threadIdx; }
    static dim3 dim_threads() { return blockDim; }
    static dim3 group_dim() { return blockDim; }
};

class coalesced_group : public thread_group {
public:
    LATHE_BUILTIN coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
        : thread_group(lanes), rank_(rank), count_(count) {}
    unsigned meta_group_rank() const { return rank_; }
    unsigned meta_group_size() const { return count_; }

    template <typename T> LATHE_BUILTIN T shfl(T value, unsigned rank) const { return from(rank % size(), value); }
    template <typename T> LATHE_BUILTIN T shfl_up(T value, unsigned by) const { return from(thread_rank() - by, value); }
    template <typename T> LATHE_BUILTIN T shfl_down(T value, unsigned by) const { return from(thread_rank() + by, value); }
    template <typename T> LATHE_BUILTIN T shfl_xor(T value, unsigned flipped) const { return from(thread_rank() ^ flipped, value); }
    LATHE_BUILTIN int any(int vote) const { return __any_sync(lanes_, vote); }
    LATHE_BUILTIN int all(int vote) const { return __all_sync(lanes_, vote); }
    LATHE_BUILTIN unsigned ballot(int vote) const { return by_rank(__ballot_sync(lanes_, vote)); }
    template <typename T> LATHE_BUILTIN unsigned match_any(T value) const { return by_rank(__match_any_sync(lanes_, value)); }
    template <typename T> LATHE_BUILTIN unsigned match_all(T value, int& all) const { return by_rank(__match_all_sync(lanes_, value, &all)); }

private:
    /// The caller's own value when there is no such rank. A value of any size travels 8 bytes at a time.
    template <typename T>
    LATHE_BUILTIN T from(unsigned rank, T value) const {
        unsigned lanes = lanes_;
        for (unsigned skipped = 0; skipped < rank && lanes != 0; ++skipped) { lanes &= lanes - 1; }
        unsigned long long words[(sizeof value + 7) / 8]{};
        __builtin_memcpy(words, &value, sizeof value);
        for (unsigned long long& word : words) { word = __shfl_sync(lanes_, word, lanes != 0 ? __ffs(lanes) - 1 : lathe_lane()); }
        __builtin_memcpy(&value, words, sizeof value);
        return value;
    }
    unsigned by_rank(unsigned lanes) const {
        unsigned ranks = 0;
        for (unsigned left = lanes_, rank = 0; left != 0; left &= left - 1, ++rank) { ranks |= unsigned((lanes & left & -left) != 0) << rank; }
        return ranks;
    }

    unsigned rank_;
    unsigned count_;
};

inline thread_block this_thread_block() { return {}; }
LATHE_BUILTIN coalesced_group coalesced_threads() { return {__activemask()}; }

inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
    const unsigned lanes = ~0U >> (32 - size) << (lathe_lane() & -size);
    return {lanes, parent.thread_rank() / size, (parent.size() + size - 1) / size};
}

template <unsigned Size, typename Parent = void>
class thread_block_tile : public coalesced_group {
    static_assert(Size <= 32 && (Size & (Size - 1)) == 0, "the emulator's tiles have 1, 2, 4, 8, 16 or 32 threads");

public:
    thread_block_tile(const coalesced_group& tile) : coalesced_group(tile) {}
    static constexpr unsigned num_threads() { return Size; }
    static constexpr unsigned size() { return Size; }
};
template <unsigned Size> thread_block_tile<Size> tiled_partition(const thread_group& parent) { return tiled_partition(parent, Size); }
inline thread_block_tile<1> this_thread() { return tiled_partition<1>(this_thread_block()); }

class grid_group {
public:
    __attribute__((error("the emulator cannot synchronise a whole grid"))) static void sync();
    static dim3 block_index() { return blockIdx; }
    static dim3 dim_blocks() { return gridDim; }
    static unsigned long long num_blocks() { return 1ULL * gridDim.x * gridDim.y * gridDim.z; }
    static unsigned long long block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + 1ULL * gridDim.y * blockIdx.z); }
    static unsigned long long num_threads() { return num_blocks() * this_thread_block().size(); }
    static unsigned long long size() { return num_threads(); }
    static unsigned long long thread_rank() { return block_rank() * this_thread_block().size() + lathe_thread_rank(); }
};
inline grid_group this_grid() { return {}; }

template <typename Group> LATHE_BUILTIN void sync(const Group& group) { group.sync(); }

template <typename T> struct plus { T operator()(T a, T b) const { return a + b; } };
template <typename T> struct less { T operator()(T a, T b) const { return b < a ? b : a; } };
template <typename T> struct greater { T operator()(T a, T b) const { return a < b ? b : a; } };
template <typename T> struct bit_and { T operator()(T a, T b) const { return a & b; } };
template <typename T> struct bit_or { T operator()(T a, T b) const { return a | b; } };
template <typename T> struct bit_xor { T operator()(T a, T b) const { return a ^ b; } };

template <typename T, typename Join = plus<T>>
LATHE_BUILTIN T inclusive_scan(const coalesced_group& group, T value, Join join = {}) {
    for (unsigned by = 1; by < group.size(); by *= 2) {
        const T earlier = group.shfl_up(value, by);
        if (group.thread_rank() >= by) { value = join(earlier, value); }
    }
    return value;
}
template <typename T, typename Join = plus<T>>
LATHE_BUILTIN T exclusive_scan(const coalesced_group& group, T value, Join join = {}) {
    const T before = group.shfl_up(inclusive_scan(group, value, join), 1);
    return group.thread_rank() == 0 ? T() : before;
}
template <typename T, typename Join>
LATHE_BUILTIN T reduce(const coalesced_group& group, T value, Join join) {
    return group.shfl(inclusive_scan(group, value, join), group.size() - 1);
}
// clang-format on

} // namespace cooperative_groups
