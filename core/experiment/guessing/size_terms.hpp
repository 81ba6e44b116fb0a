// Turns an estimate into one term that a person would write as a size.
#pragma once

#include "polynomial.hpp"

#include <cstdint>

namespace lathe::guessing {

/// From 1 to 2^40.
[[nodiscard]] std::int64_t rounded_up(double number);
/// A symbol without its small_mark.
[[nodiscard]] std::string unmarked(const std::string& symbol);
/// The leading term; 1 when that is not positive.
[[nodiscard]] std::pair<Monomial, double> term_of(const Polynomial& value);

/// As an expression with each size in braces: "4 * {n}", "ceil_div({n}, 256)".
[[nodiscard]] std::string spelled(const Monomial& names, double coefficient);
/// The same for the leading term.
[[nodiscard]] std::string spelled(const Polynomial& value);

} // namespace lathe::guessing
