// How a tensor of any rank is laid out on a plane of cells. Nothing here reads an element.
#pragma once

#include <lathe/compute/shape.hpp>

#include <algorithm>

namespace lathe::ui {

enum class View : std::uint8_t { map, grid, image, line, histogram, table };

/// The part that each axis of a tensor plays in a view. One that plays none is held at its entry of `index`.
struct Arrangement {
    static constexpr int none = -1;

    int rows = none;
    int columns = none;
    int tiles = none;
    int colours = none;
    bool pairsTiles = false; ///< Whether the axis before `tiles` counts tiles too, as in a bank of filters.
    bool folds = false;      ///< Whether `columns` are broken into rows while there are no `rows`.
    Shape index;

    /// The usual one. Nothing when the shape lacks the axes for that view.
    [[nodiscard]] static std::optional<Arrangement> of(View view, const Shape& shape);
    [[nodiscard]] bool holds(std::size_t axis) const;
    /// The others, in the order of tiles, rows, columns and colours.
    [[nodiscard]] std::vector<std::size_t> freeAxes() const;
    bool operator==(const Arrangement&) const = default;
};

/// The axes that are longer than one.
[[nodiscard]] std::vector<int> longAxes(const Shape& shape);
/// In elements, for row-major order.
[[nodiscard]] Shape stridesOf(const Shape& shape);

[[nodiscard]] inline double real(std::size_t count) {
    return static_cast<double>(count);
}

struct Place {
    std::size_t row = 0;
    std::size_t column = 0;
    bool operator==(const Place&) const = default;
};

/// The plane from top to bottom, or from left to right: tiles of cells, with gaps between them.
struct Direction {
    std::size_t cells = 1;
    std::size_t stride = 0;
    std::size_t tiles = 1;
    std::size_t tileStride = 0;
    std::size_t tileStep = 0; ///< What a step of one tile adds to the tile's number.
    std::size_t gap = 0;

    /// A row's and a column's add up to a cell's.
    struct Share {
        std::size_t offset = 0;
        std::size_t tile = 0; ///< Past every tile, in a gap.
    };

    [[nodiscard]] std::size_t length() const { return tiles * (cells + gap) - gap; }
    [[nodiscard]] Share at(std::size_t place) const;
    bool operator==(const Direction&) const = default;
};

/// A folded vector is a plane of tiles that have one cell each.
struct Plane {
    Shape shape;
    Arrangement arrangement;
    std::size_t base = 0; ///< The offset of the first cell's element.
    Direction down;
    Direction across;
    std::size_t tiles = 0; ///< They may not fill the last row.
    std::size_t channels = 1;
    std::size_t channelStride = 0;

    [[nodiscard]] static Plane of(const Shape& shape, const Arrangement& arrangement);

    [[nodiscard]] std::size_t rows() const { return down.length(); }
    [[nodiscard]] std::size_t columns() const { return across.length(); }
    [[nodiscard]] bool folded() const { return tiles > 1 && across.gap == 0; }
    /// Width over height, as it is drawn. Cells are square unless that would leave a sliver.
    [[nodiscard]] double aspect() const { return std::clamp(real(columns()) / real(rows()), 1.0 / 6, 6.0); }
    /// Of the first channel. Nothing in a gap, or past the last tile.
    [[nodiscard]] std::optional<std::size_t> offsetAt(Place place) const;
    /// Nothing for an element of another slice.
    [[nodiscard]] std::optional<Place> placeOf(std::size_t offset) const;
    bool operator==(const Plane&) const = default;
};

} // namespace lathe::ui
