#include "plane.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

namespace lathe::ui {
namespace {

constexpr int none = Arrangement::none;

int takeLast(std::vector<int>& axes) {
    if (axes.empty()) {
        return none;
    }
    const int axis = axes.back();
    axes.pop_back();
    return axis;
}

/// The last axis if it could be RGB or RGBA, and otherwise the first that could be RGB and has two after it.
int takeColours(std::vector<int>& axes, const Shape& shape) {
    if (axes.size() < 3) {
        return none;
    }
    const auto planar = std::find_if(axes.begin(), axes.end() - 2, [&](int axis) { return shape[axis] == 3; });
    const std::size_t last = shape[axes.back()];
    const bool filter = planar != axes.end() - 2 && shape[axes[axes.size() - 2]] == last;
    if ((last == 3 || last == 4) && !filter) {
        return takeLast(axes);
    }
    if (planar == axes.end() - 2) {
        return none;
    }
    const int axis = *planar;
    axes.erase(planar);
    return axis;
}

void layTiles(Plane& plane, std::size_t count, std::size_t stride, std::size_t perRow) {
    plane.tiles = count;
    plane.across.tiles = perRow;
    plane.across.tileStride = stride;
    plane.across.tileStep = 1;
    plane.down.tiles = (count + perRow - 1) / perRow;
    plane.down.tileStride = stride * perRow;
    plane.down.tileStep = perRow;
}

/// Makes the whole somewhat wider than high, and leaves the last row full where a nearby count does.
std::size_t tilesPerRow(const Plane& plane, std::size_t count, std::size_t multiple) {
    const double ideal = std::sqrt(1.5 * real(count) * real(plane.down.cells) / real(plane.across.cells));
    const std::size_t bunches = count / multiple;
    const std::size_t near = std::clamp<std::size_t>(std::llround(ideal / real(multiple)), 1, bunches);
    for (std::size_t away = 0; away <= near / 3; ++away) {
        for (const std::size_t tried : {near + away, near - away}) {
            if (bunches % tried == 0) {
                return tried * multiple;
            }
        }
    }
    return near * multiple;
}

} // namespace

std::vector<int> longAxes(const Shape& shape) {
    std::vector<int> axes;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (shape[axis] > 1) {
            axes.push_back(static_cast<int>(axis));
        }
    }
    return axes;
}

Shape stridesOf(const Shape& shape) {
    Shape strides(shape.size(), 1);
    for (std::size_t axis = shape.size(); axis > 1; --axis) {
        strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
    }
    return strides;
}

std::optional<Arrangement> Arrangement::of(View view, const Shape& shape) {
    Arrangement result{.folds = view != View::line && view != View::table, .index = Shape(shape.size())};
    std::vector<int> axes = longAxes(shape);
    result.colours = view == View::image ? takeColours(axes, shape) : none;
    result.columns = takeLast(axes);
    result.rows = view == View::line ? none : takeLast(axes);
    if (view == View::table && result.rows == none) {
        std::swap(result.rows, result.columns);
    }
    if (view == View::grid || view == View::image) {
        result.tiles = takeLast(axes);
        constexpr std::size_t largestFilter = 121;
        result.pairsTiles = !axes.empty() && axes.back() == result.tiles - 1 &&
                            shape[result.rows] * shape[result.columns] <= largestFilter;
    }
    const bool lacking = (view == View::grid && result.tiles == none) ||
                         (view == View::image && result.colours == none) ||
                         (view == View::line && result.columns == none);
    return lacking ? std::nullopt : std::optional(result);
}

std::vector<std::size_t> Arrangement::freeAxes() const {
    std::vector<std::size_t> axes;
    for (const int axis : {pairsTiles ? tiles - 1 : none, tiles, rows, columns, colours}) {
        if (axis >= 0) {
            axes.push_back(axis);
        }
    }
    return axes;
}

bool Arrangement::holds(std::size_t axis) const {
    const std::vector<std::size_t> axes = freeAxes();
    return std::find(axes.begin(), axes.end(), axis) == axes.end();
}

Direction::Share Direction::at(std::size_t place) const {
    const std::size_t tile = place / (cells + gap);
    const std::size_t cell = place % (cells + gap);
    return cell < cells ? Share{tile * tileStride + cell * stride, tile * tileStep}
                        : Share{0, std::numeric_limits<std::size_t>::max() / 2};
}

Plane Plane::of(const Shape& shape, const Arrangement& arrangement) {
    Plane plane{shape, arrangement};
    if (element_count(shape) == 0) {
        return plane;
    }
    const Shape strides = stridesOf(shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        plane.base += arrangement.holds(axis) ? arrangement.index[axis] * strides[axis] : 0;
    }
    const auto along = [&](int axis) { return axis == none ? Direction() : Direction{shape[axis], strides[axis]}; };
    plane.tiles = 1;
    plane.down = along(arrangement.rows);
    plane.across = along(arrangement.columns);
    if (arrangement.colours != none) {
        plane.channels = std::min<std::size_t>(shape[arrangement.colours], 3);
        plane.channelStride = strides[arrangement.colours];
    }
    if (arrangement.tiles != none) {
        const std::size_t inner = shape[arrangement.tiles];
        const std::size_t count = inner * (arrangement.pairsTiles ? shape[arrangement.tiles - 1] : 1);
        plane.down.gap = plane.across.gap = 1 + std::min(plane.down.cells, plane.across.cells) / 32;
        layTiles(plane, count, strides[arrangement.tiles],
                 tilesPerRow(plane, count, arrangement.pairsTiles ? inner : 1));
    } else if (arrangement.folds && arrangement.rows == none && plane.across.cells > 8) {
        const Direction line = std::exchange(plane.across, {});
        // A power of two, so that patterns which follow the work-groups line up in columns.
        layTiles(plane, line.cells, line.stride, std::bit_ceil(static_cast<std::size_t>(std::sqrt(real(line.cells)))));
    }
    return plane;
}

std::optional<std::size_t> Plane::offsetAt(Place place) const {
    const Direction::Share row = down.at(place.row);
    const Direction::Share column = across.at(place.column);
    const bool inside = place.row < rows() && place.column < columns() && row.tile + column.tile < tiles;
    return inside ? std::optional(base + row.offset + column.offset) : std::nullopt;
}

std::optional<Place> Plane::placeOf(std::size_t offset) const {
    if (offset >= element_count(shape) || tiles == 0) {
        return std::nullopt;
    }
    const Shape index = unravel(offset, shape);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        if (arrangement.holds(axis) && index[axis] != arrangement.index[axis]) {
            return std::nullopt;
        }
    }
    const auto along = [&](int axis) { return axis == none ? 0 : index[axis]; };
    if (folded()) {
        return Place{along(arrangement.columns) / across.tiles, along(arrangement.columns) % across.tiles};
    }
    const std::size_t tile = along(arrangement.tiles) +
                             (arrangement.pairsTiles ? index[arrangement.tiles - 1] * shape[arrangement.tiles] : 0);
    return Place{tile / across.tiles * (down.cells + down.gap) + along(arrangement.rows),
                 tile % across.tiles * (across.cells + across.gap) + along(arrangement.columns)};
}

} // namespace lathe::ui
