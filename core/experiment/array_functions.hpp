// NumPy's operators and functions on arrays of doubles. As there, dividing by zero gives an infinity and no error.
#pragma once

#include "lazy_array.hpp"

#include <lathe/tuning/operators.hpp>

namespace lathe::array {

// Every function throws an input Error that names the cause. Truth values are 1 and 0.

[[nodiscard]] LazyArray operate(expr::Operator op, const LazyArray& operand);
[[nodiscard]] LazyArray operate(expr::Operator op, const LazyArray& left, const LazyArray& right);
[[nodiscard]] LazyArray where(const LazyArray& condition, const LazyArray& chosen, const LazyArray& otherwise);
/// `source[indices]`, along the first dimension.
[[nodiscard]] LazyArray take(const LazyArray& source, const LazyArray& indices);
/// How often each of 0 to `bins` - 1 occurs.
[[nodiscard]] LazyArray bincount(const LazyArray& values, std::size_t bins);

struct Elementwise {
    std::string_view name;
    double (*unary)(double) = nullptr; ///< Exactly one of the two is set.
    double (*binary)(double, double) = nullptr;
};
[[nodiscard]] std::span<const Elementwise> elementwise_functions();

enum class Reduction : std::uint8_t { sum, mean, prod, max, min };

/// Along `axes`, which count from the end when negative.
[[nodiscard]] LazyArray reduce(Reduction reduction, const LazyArray& input, const std::vector<std::int64_t>& axes,
                               bool keep_dimensions);
[[nodiscard]] LazyArray cumulative_sum(const LazyArray& input, std::int64_t axis);

} // namespace lathe::array
