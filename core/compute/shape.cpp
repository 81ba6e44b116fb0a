#include "shape.hpp"

#include <lathe/base/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe {

std::size_t element_count(const Shape& shape) {
    constexpr std::size_t most = std::size_t{1} << 48U;
    if (shape.size() > max_rank) {
        throw Error(ErrorCategory::tensor,
                    fmt::format("{} dimensions are more than the limit of {}", shape.size(), max_rank));
    }
    // Zeros are left out of the product, so that no part of an empty tensor's shape overflows either.
    std::size_t count = 1;
    bool empty = false;
    for (const std::size_t extent : shape) {
        empty = empty || extent == 0;
        if (__builtin_mul_overflow(count, std::max<std::size_t>(extent, 1), &count) || count > most) {
            throw Error(ErrorCategory::tensor,
                        fmt::format("the shape {} has more than 2^48 elements", to_string(shape)));
        }
    }
    return empty ? 0 : count;
}

std::string to_string(const Shape& shape) {
    return fmt::format("[{}]", fmt::join(shape, ", "));
}

Shape unravel(std::size_t offset, const Shape& shape) {
    Shape index(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0 && shape[axis] != 0;) {
        index[axis] = offset % shape[axis];
        offset /= shape[axis];
    }
    return index;
}

std::optional<Shape> broadcast(const Shape& a, const Shape& b) {
    Shape result = a.size() >= b.size() ? a : b;
    const Shape& shorter = a.size() >= b.size() ? b : a;
    for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
        std::size_t& extent = result[result.size() - shorter.size() + axis];
        if (extent == 1) {
            extent = shorter[axis];
        } else if (shorter[axis] != 1 && shorter[axis] != extent) {
            return std::nullopt;
        }
    }
    return result;
}

Shape broadcast_strides(const Shape& shape, const Shape& target) {
    Shape strides(target.size());
    std::size_t stride = 1;
    for (std::size_t back = 1; back <= std::min(shape.size(), target.size()); ++back) {
        const std::size_t extent = shape[shape.size() - back];
        strides[target.size() - back] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
    return strides;
}

std::string to_string(const TensorSpec& spec) {
    return std::string(to_string(spec.type)) + to_string(spec.shape);
}

} // namespace lathe
