#include "size_terms.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lathe::guessing {

std::int64_t rounded_up(double number) {
    return static_cast<std::int64_t>(std::clamp(std::ceil(number - 1e-6), 1.0, 0x1p40));
}

std::string unmarked(const std::string& symbol) {
    return symbol.substr(symbol[0] == small_mark ? 1 : 0);
}

std::string spelled(const Monomial& names, double coefficient) {
    std::string text = coefficient > 1 || names.empty() ? fmt::format("{}", rounded_up(coefficient)) : "";
    for (const std::string& name : names) {
        text += fmt::format("{}{{{}}}", text.empty() ? "" : " * ", unmarked(name));
    }
    const auto divisor = static_cast<std::int64_t>(std::min(1 / coefficient + 1e-6, 0x1p40));
    return divisor > 1 && !names.empty() ? fmt::format("ceil_div({}, {})", text, divisor) : text;
}

std::pair<Monomial, double> term_of(const Polynomial& value) {
    const Polynomial leading = value.leading_term();
    if (leading.terms().empty() || leading.terms().begin()->second < 0) {
        return {{}, 1};
    }
    return *leading.terms().begin();
}

std::string spelled(const Polynomial& value) {
    const auto [names, coefficient] = term_of(value);
    return spelled(names, coefficient);
}

} // namespace lathe::guessing
