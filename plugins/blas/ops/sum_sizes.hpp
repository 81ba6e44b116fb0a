// How reduce.cl and nrm2.cl share out their input.
#pragma once

#include <lathe/authoring/portable_kernels.hpp>

#include <algorithm>

namespace lathe::blas {

/// For a planner, whose knobs these are.
struct SumSizes {
    explicit SumSizes(const Hardware& hardware)
        : group(authoring::group_knob(hardware)), loads(knob("LOADS", 8, {16, 32})),
          groups(knob("GROUPS", 32, {8, 16, 64, 128}) * std::max<std::size_t>(hardware.compute_units, 1)) {}

    [[nodiscard]] authoring::Defines defines() const {
        return {{"GROUP", std::to_string(group)}, {"LOADS", std::to_string(loads)}};
    }

    /// The elements in each piece of a line that has `lanes` items, when uncut lines would make `line_groups` groups.
    /// Lines are cut until the device has its groups, and no item adds up so much that it loses precision.
    [[nodiscard]] std::size_t share(std::size_t length, std::size_t lanes, std::size_t line_groups) const {
        constexpr std::size_t least_per_item = 32;
        constexpr std::size_t most_per_item = 512;
        const std::size_t step = lanes * loads;
        const std::size_t pieces = authoring::divide_up(groups, std::max<std::size_t>(line_groups, 1));
        return step *
               std::clamp(authoring::divide_up(length, pieces * step), least_per_item / loads, most_per_item / loads);
    }

    std::size_t group;
    std::size_t loads;  ///< The elements that an item has in flight.
    std::size_t groups; ///< For the whole device. The knob counts them for each compute unit.
};

} // namespace lathe::blas
