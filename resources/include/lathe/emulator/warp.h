// What the lanes of a warp do together: shuffles, votes, matches and reductions.
#pragma once

LATHE_BUILTIN unsigned lathe_thread_rank() {
    return threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
}
LATHE_BUILTIN int lathe_lane() {
    return lathe_thread_rank() % 32;
}

template <typename T>
LATHE_BUILTIN lathe_meeting lathe_meet(unsigned mask, T value) {
    static_assert(sizeof value <= 8, "a lane passes at most 8 bytes");
    unsigned long long bits = 0;
    __builtin_memcpy(&bits, &value, sizeof value);
    return lathe_runtime.meet(mask, bits);
}

/// On a GPU, the value of a lane that takes no part is undefined. Here it is the caller's own.
template <typename T>
LATHE_BUILTIN T lathe_value_of(lathe_meeting meeting, int lane, T own) {
    if (meeting.present >> lane & 1) {
        __builtin_memcpy(&own, meeting.values + lane, sizeof own);
    }
    return own;
}

template <typename T>
LATHE_BUILTIN T __shfl_sync(unsigned mask, T value, int source, int width = 32) {
    return lathe_value_of(lathe_meet(mask, value), (lathe_lane() & -width) | (source & (width - 1)), value);
}
template <typename T>
LATHE_BUILTIN T __shfl_up_sync(unsigned mask, T value, unsigned by, int width = 32) {
    const int lane = lathe_lane();
    return lathe_value_of(lathe_meet(mask, value), lane % width >= by % 32 ? lane - by % 32 : lane, value);
}
template <typename T>
LATHE_BUILTIN T __shfl_down_sync(unsigned mask, T value, unsigned by, int width = 32) {
    const int lane = lathe_lane();
    return lathe_value_of(lathe_meet(mask, value), lane % width + by % 32 < width ? lane + by % 32 : lane, value);
}
template <typename T>
LATHE_BUILTIN T __shfl_xor_sync(unsigned mask, T value, int flipped, int width = 32) {
    const int lane = lathe_lane();
    const int other = (lane ^ flipped) & 31; // It may lie in an earlier segment, but not in a later one.
    return lathe_value_of(lathe_meet(mask, value), other / width <= lane / width ? other : lane, value);
}

inline unsigned lathe_lanes_with(lathe_meeting meeting, unsigned long long value) {
    unsigned lanes = 0;
    for (int lane = 0; lane < 32; ++lane) {
        lanes |= unsigned(meeting.values[lane] == value) << lane;
    }
    return lanes & meeting.present;
}

// clang-format off
LATHE_BUILTIN void __syncwarp(unsigned mask = ~0U) { lathe_meet(mask, 0); }
LATHE_BUILTIN unsigned __activemask() { return lathe_meet(0, 0).present; }
LATHE_BUILTIN unsigned __ballot_sync(unsigned mask, int vote) { return lathe_lanes_with(lathe_meet(mask, vote != 0), 1); }
LATHE_BUILTIN int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
LATHE_BUILTIN int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
LATHE_BUILTIN void __nanosleep(unsigned) { lathe_meet(0, 0); }
// clang-format on

template <typename T>
LATHE_BUILTIN unsigned __match_any_sync(unsigned mask, T value) {
    const lathe_meeting meeting = lathe_meet(mask, value);
    return lathe_lanes_with(meeting, meeting.values[lathe_lane()]);
}
template <typename T>
LATHE_BUILTIN unsigned __match_all_sync(unsigned mask, T value, int* all_match) {
    const lathe_meeting meeting = lathe_meet(mask, value);
    *all_match = lathe_lanes_with(meeting, meeting.values[lathe_lane()]) == meeting.present;
    return *all_match ? mask : 0;
}

/// Joins the values of `lanes`, from the lowest up. There is at least one.
template <typename T, typename Join>
inline T lathe_fold(lathe_meeting meeting, unsigned lanes, T own, Join join) {
    T total = lathe_value_of(meeting, __builtin_ctz(lanes), own);
    while ((lanes &= lanes - 1) != 0) {
        total = join(total, lathe_value_of(meeting, __builtin_ctz(lanes), own));
    }
    return total;
}

#define LATHE_WARP_REDUCTION(name, formula)                                                                            \
    template <typename T>                                                                                              \
    LATHE_BUILTIN T name(unsigned mask, T value) {                                                                     \
        const lathe_meeting meeting = lathe_meet(mask, value);                                                         \
        return lathe_fold(meeting, meeting.present, value, [](T a, T b) -> T { return formula; });                     \
    }
// clang-format off
LATHE_WARP_REDUCTION(__reduce_add_sync, a + b) LATHE_WARP_REDUCTION(__reduce_min_sync, min(a, b))
LATHE_WARP_REDUCTION(__reduce_max_sync, max(a, b)) LATHE_WARP_REDUCTION(__reduce_and_sync, a & b)
LATHE_WARP_REDUCTION(__reduce_or_sync, a | b) LATHE_WARP_REDUCTION(__reduce_xor_sync, a ^ b)
// clang-format on
