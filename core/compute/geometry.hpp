// The shape of a launch. Items, groups and group sizes are distinct types, because OpenCL counts a launch in
// items and CUDA counts it in groups.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <variant>

namespace lathe {

/// One to three counts. Unused dimensions hold `Fill`.
template <typename Tag, std::size_t Fill = 1>
struct Extent {
    std::array<std::size_t, 3> counts{Fill, Fill, Fill};
    unsigned rank = 1;

    constexpr Extent() = default;
    constexpr explicit Extent(std::size_t x) : counts{x, Fill, Fill} {}
    constexpr Extent(std::size_t x, std::size_t y) : counts{x, y, Fill}, rank(2) {}
    constexpr Extent(std::size_t x, std::size_t y, std::size_t z) : counts{x, y, z}, rank(3) {}

    [[nodiscard]] constexpr std::size_t operator[](std::size_t dimension) const { return counts[dimension]; }
    [[nodiscard]] constexpr std::size_t total() const { return counts[0] * counts[1] * counts[2]; }
    bool operator==(const Extent&) const = default;
};

/// Work-items (threads) in all; rounded up to whole groups.
using Items = Extent<struct ItemsTag>;
/// Work-groups (blocks) in all.
using Groups = Extent<struct GroupsTag>;
/// Work-items in one group.
using GroupSize = Extent<struct GroupSizeTag>;
/// Added to every item's global id. CUDA has none.
using ItemOffset = Extent<struct ItemOffsetTag, 0>;

struct Geometry {
    std::variant<Items, Groups> extent;
    /// Without one, exactly `extent` items run, in groups of the kernel's required size or of one that divides them.
    std::optional<GroupSize> group_size;
    std::size_t shared_bytes = 0; ///< CUDA's dynamic shared memory.
    ItemOffset offset;
};

/// "16×16".
[[nodiscard]] std::string format_extent(const std::array<std::size_t, 3>& counts, unsigned rank);

} // namespace lathe
