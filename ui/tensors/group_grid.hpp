// Which work-group each element belongs to, going by how the launch's extent matches the tensor's shape.
#pragma once

#include "../state/record.hpp"

#include <QString>

namespace lathe::ui {

struct GroupGrid {
    struct Side {
        int axis = -1; ///< Negative when groups take stretches of the elements in their order in memory.
        std::size_t elements = 0;
    };
    std::vector<Side> sides; ///< For each dimension of the launch that has more than one item.

    /// Nothing when the launch is unknown, or does not match the shape.
    [[nodiscard]] static std::optional<GroupGrid> of(const Evidence& evidence);
    /// A group's elements along an axis, or 0 when it takes them all.
    [[nodiscard]] std::size_t along(int axis) const;
    /// "group (3, 2)".
    [[nodiscard]] QString describe(std::size_t offset, const Shape& shape) const;
};

} // namespace lathe::ui
