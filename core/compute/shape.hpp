// A tensor's type and shape. Tensors are dense and row-major.
#pragma once

#include "element_type.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace lathe {

/// Empty for a scalar.
using Shape = std::vector<std::size_t>;

inline constexpr std::size_t max_rank = 32;

/// Throws a tensor Error past max_rank dimensions or 2^48 elements.
[[nodiscard]] std::size_t element_count(const Shape& shape);
/// "[2, 3]".
[[nodiscard]] std::string to_string(const Shape& shape);
/// The index of the element at `offset`, one number per dimension.
[[nodiscard]] Shape unravel(std::size_t offset, const Shape& shape);
/// The shape that two broadcast to by NumPy's rule, if they do.
[[nodiscard]] std::optional<Shape> broadcast(const Shape& a, const Shape& b);
/// Strides in elements that read `shape` as if it had the wider shape `target`: 0 along repeated dimensions.
[[nodiscard]] Shape broadcast_strides(const Shape& shape, const Shape& target);

struct TensorSpec {
    ElementType type = ElementType::f32;
    Shape shape;

    [[nodiscard]] std::size_t size() const { return element_count(shape); }
    [[nodiscard]] std::size_t bytes() const { return size() * size_of(type); }
    bool operator==(const TensorSpec&) const = default;
};

/// "f32[2, 3]".
[[nodiscard]] std::string to_string(const TensorSpec& spec);

} // namespace lathe
