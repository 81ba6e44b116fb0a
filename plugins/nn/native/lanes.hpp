// Loops over a row that keep a partial result in each lane of a vector. Left to itself, the compiler finishes a row's
// last elements and its reduction one number at a time, which for a short row takes longer than all the rest.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace lathe::nn {

/// As many as fill a cache line, which is also the widest vector.
template <typename T>
inline constexpr unsigned lane_count = 64 / sizeof(T);

template <typename T>
struct alignas(64) Lanes : std::array<T, lane_count<T>> {
    [[gnu::always_inline]] explicit Lanes(T value = 0) {
#pragma omp simd
        for (unsigned lane = 0; lane < lane_count<T>; ++lane) {
            (*this)[lane] = value;
        }
    }

    /// Keeps the larger, and passes over a NaN.
    [[gnu::always_inline]] void raise(unsigned lane, T value) {
        const T so_far = (*this)[lane];
        (*this)[lane] = value > so_far ? value : so_far;
    }

    [[nodiscard, gnu::always_inline]] T sum() const {
        return fold([](auto a, auto b) { return a + b; });
    }
    [[nodiscard, gnu::always_inline]] T largest() const {
        return fold([](auto a, auto b) { return a > b ? a : b; });
    }

private:
    /// By halves, in vectors of the width that every processor has.
    template <typename Join>
    [[nodiscard, gnu::always_inline]] T fold(Join join) const {
        using Quarter [[gnu::vector_size(16), gnu::may_alias]] = T;
        const auto* const quarters = reinterpret_cast<const Quarter*>(this->data());
        Quarter joined = join(join(quarters[0], quarters[1]), join(quarters[2], quarters[3]));
        if constexpr (sizeof(T) == 4) {
            joined = join(joined, __builtin_shufflevector(joined, joined, 2, 3, 0, 1));
        }
        return join(joined[0], joined[1]);
    }
};

/// Elements that a later pass will use, and that a loop fetches in step with its own. A row is worked on several times
/// while it is in the cache, and memory would stand idle in all passes but the first. They need not exist.
template <typename T>
class Ahead {
public:
    Ahead(const T* tensor, std::size_t offset)
        : start_(reinterpret_cast<std::uintptr_t>(tensor) + offset * sizeof(T)) {}

    [[gnu::always_inline]] void fetch(std::size_t offset) const {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer past the end of an array may not be formed by addition.
        __builtin_prefetch(reinterpret_cast<const void*>(start_ + offset * sizeof(T)), 0, 2);
    }

private:
    std::uintptr_t start_;
};

/// Calls `body(offset, lane, inside)` for a range of offsets, a vector's worth at once. No call may depend on another
/// in the same step. The last step goes past the end, where `inside` is false and the body must touch no tensor. It
/// should still add 0 to its Lanes: a store of part of a vector holds up the next load from there.
template <typename T, typename Body, typename... Aheads>
[[gnu::always_inline]] inline void each_lane(std::size_t first, std::size_t end, const Body& body, Aheads... aheads) {
    for (; first + lane_count<T> <= end; first += lane_count<T>) {
        (aheads.fetch(first), ...);
#pragma omp simd
        for (unsigned lane = 0; lane < lane_count<T>; ++lane) {
            body(first + lane, lane, true);
        }
    }
    if (first < end) {
        (aheads.fetch(first), ...);
        const auto rest = static_cast<unsigned>(end - first);
#pragma omp simd
        for (unsigned lane = 0; lane < lane_count<T>; ++lane) {
            body(first + lane, lane, lane < rest);
        }
    }
}

/// each_lane() for a `body(offset)` that keeps no Lanes.
template <typename T, typename Body, typename... Aheads>
[[gnu::always_inline]] inline void each_inside(std::size_t first, std::size_t end, const Body& body, Aheads... aheads) {
    each_lane<T>(
        first, end,
        [&](std::size_t offset, unsigned /*lane*/, bool inside) {
            if (inside) {
                body(offset);
            }
        },
        aheads...);
}

} // namespace lathe::nn
