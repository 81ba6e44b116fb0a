#include "group_grid.hpp"

#include "../state/strings.hpp"
#include "plane.hpp"

#include <QStringList>

namespace lathe::ui {
namespace {

struct Dimension {
    std::size_t items = 0;
    std::size_t size = 0;

    /// The elements that a group takes of `length` when each item takes one, and otherwise 0.
    [[nodiscard]] std::size_t oneEach(std::size_t length) const {
        return (length + size - 1) / size * size == items ? size : 0;
    }
    /// The same when the groups share them evenly.
    [[nodiscard]] std::size_t shared(std::size_t length) const {
        return length % (items / size) == 0 ? length / (items / size) : oneEach(length);
    }
};

std::optional<GroupGrid> fitLine(const Dimension& launch, const Shape& shape) {
    if (launch.oneEach(element_count(shape)) > 0) {
        return GroupGrid{{{-1, launch.size}}};
    }
    // An even share is not assumed here: items that take several elements of a line mostly stride across it.
    for (const int axis : longAxes(shape)) {
        if (launch.oneEach(shape[axis]) > 0 || launch.items / launch.size == shape[axis]) {
            return GroupGrid{{{axis, launch.oneEach(shape[axis]) > 0 ? launch.size : 1}}};
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<GroupGrid> GroupGrid::of(const Evidence& evidence) {
    std::vector<Dimension> launch;
    for (std::size_t index = 0; index < std::min(evidence.items.size(), evidence.groupSize.size()); ++index) {
        if (evidence.items[index] > 1 && evidence.groupSize[index] > 0) {
            launch.push_back({evidence.items[index], evidence.groupSize[index]});
        }
    }
    const Shape& shape = evidence.spec.shape;
    std::vector<int> axes = longAxes(shape);
    if (launch.empty() || launch.size() > axes.size()) {
        return std::nullopt;
    }
    if (launch.size() == 1) {
        return fitLine(launch.front(), shape);
    }
    // The first order that is tried has x along the last axis.
    std::reverse(axes.begin(), axes.end());
    axes.resize(launch.size());
    for (const auto rule : {&Dimension::oneEach, &Dimension::shared}) {
        do {
            GroupGrid grid{std::vector<Side>(launch.size())};
            for (std::size_t index = 0; index < launch.size(); ++index) {
                grid.sides[index] = {axes[index], (launch[index].*rule)(shape[axes[index]])};
            }
            if (std::all_of(grid.sides.begin(), grid.sides.end(), [](Side side) { return side.elements > 0; })) {
                return grid;
            }
        } while (std::prev_permutation(axes.begin(), axes.end()));
    }
    return std::nullopt;
}

std::size_t GroupGrid::along(int axis) const {
    const auto found = std::find_if(sides.begin(), sides.end(), [&](Side side) { return side.axis == axis; });
    return found == sides.end() ? 0 : found->elements;
}

QString GroupGrid::describe(std::size_t offset, const Shape& shape) const {
    const Shape index = unravel(offset, shape);
    QStringList numbers;
    for (const Side side : sides) {
        numbers << QString::number((side.axis < 0 ? offset : index[side.axis]) / side.elements);
    }
    return Tr::tr("group %1").arg(numbers.size() == 1 ? numbers.front() : '(' + numbers.join(", ") + ')');
}

} // namespace lathe::ui
