// Every access of one block, in the order in which it was simulated.
#pragma once

#include <lathe/compute/access_observer.hpp>
#include <lathe/compute/shape.hpp>

#include <optional>

namespace lathe {

struct Request;

/// The size of a grid or of a group. x counts fastest.
using Axes = std::array<std::size_t, 3>;

[[nodiscard]] inline std::uint64_t total_of(const Axes& axes) {
    return axes[0] * axes[1] * axes[2];
}

[[nodiscard]] inline std::uint64_t warps_of(const Axes& group_size) {
    return (total_of(group_size) + warp_lanes - 1) / warp_lanes;
}

/// From a thread's or group's number, or from its coordinates. Nothing when it is outside `extent`.
[[nodiscard]] std::optional<std::uint64_t> number_in(const Axes& extent, const std::vector<std::uint64_t>& given);

/// A tensor or a variable as an array of elements.
struct MemoryLayout {
    std::string name;
    MemorySpace space = MemorySpace::global;
    bool is_tensor = false;
    std::size_t element_bytes = 1;
    Shape shape;

    /// Negative before the start.
    [[nodiscard]] std::int64_t element_at(std::int64_t offset) const;
};

/// One instruction, and the memory that it touches.
struct TracedSite {
    Place place;
    std::size_t memory = 0;
    AccessKind kind = AccessKind::read;
    std::uint32_t bytes = 0;
};

struct TracedAccess {
    std::int64_t offset = 0; ///< In bytes. An overrun's lies outside the memory.
    std::uint32_t phase = 0; ///< How many barriers the block had passed.
    std::uint16_t thread = 0;
    std::uint16_t site = 0;
};

/// Elements from `first` up to, and without, `end`.
struct ElementRange {
    std::int64_t first = 0;
    std::int64_t end = 0;
};

struct BlockTrace {
    static constexpr std::size_t most_accesses = std::size_t{1} << 20U;

    std::uint64_t group = 0;
    std::vector<MemoryLayout> memories; ///< Tensors in the order of the arguments, and then the variables.
    std::vector<TracedSite> sites;
    std::vector<Place> barriers;        ///< The one that ends each phase but the last.
    std::vector<TracedAccess> accesses; ///< Their phases never fall.
    bool complete = true;               ///< False when the block made more than `most_accesses`.

    [[nodiscard]] ElementRange elements_of(const TracedAccess& access) const;
    /// The requests that one warp makes at a site, in one phase or in all, with offsets for addresses.
    [[nodiscard]] std::vector<Request> requests(std::size_t site, std::uint32_t warp,
                                                std::optional<std::uint32_t> phase = {}) const;
};

} // namespace lathe
