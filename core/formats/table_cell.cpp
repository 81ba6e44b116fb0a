#include "table_cell.hpp"

#include <lathe/base/text.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace lathe::codec {
namespace {

using namespace std::string_view_literals;

constexpr std::array spaces{" "sv, "\t"sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv, "\u200B"sv, "\uFEFF"sv};
constexpr std::array group_marks{" "sv, "\u00A0"sv, "\u202F"sv, "\u2009"sv, "'"sv, "\u2019"sv, "."sv, ","sv};

/// Whether it was a minus: a hyphen, the minus sign or a word processor's dash.
bool take_sign(std::string_view& text) {
    return !take_prefix(text, "+") &&
           (take_prefix(text, "-") || take_prefix(text, "\u2212") || take_prefix(text, "\u2013"));
}

std::size_t move_digits(std::string_view& text, std::string& to) {
    std::size_t count = 0;
    while (count < text.size() && text[count] >= '0' && text[count] <= '9') {
        ++count;
    }
    to += text.substr(0, count);
    text.remove_prefix(count);
    return count;
}

/// Spelt as from_chars takes it; empty for what is no number.
std::string plain_spelling(std::string_view cell, char decimal) {
    std::string plain = take_sign(cell) ? "-" : "";
    const bool leading_zero = cell.starts_with('0');
    const std::size_t leading = move_digits(cell, plain);
    if (!cell.empty() && !cell.starts_with(decimal) && leading >= 1 && leading <= 3 && !leading_zero) {
        const auto* const mark =
            std::find_if(group_marks.begin(), group_marks.end(), [&](auto m) { return cell.starts_with(m); });
        while (mark != group_marks.end() && take_prefix(cell, *mark)) {
            if (move_digits(cell, plain) != 3) {
                return {};
            }
        }
    }
    std::size_t fraction = 0;
    if (take_prefix(cell, {&decimal, 1})) {
        plain += '.';
        fraction = move_digits(cell, plain);
        if (fraction == 0 && decimal == ',') {
            return {};
        }
    }
    // Fortran writes D for the exponent of a double.
    if (take_prefix(cell, "e") || take_prefix(cell, "E") ||
        (fraction > 0 && (take_prefix(cell, "D") || take_prefix(cell, "d")))) {
        plain += take_sign(cell) ? "e-" : "e";
        if (move_digits(cell, plain) == 0) {
            return {};
        }
    }
    return cell.empty() && leading + fraction > 0 ? plain : std::string();
}

} // namespace

std::string_view trimmed(std::string_view cell) {
    const auto is_plain = [](char c) { return c > ' ' && c <= '~'; };
    for (std::size_t before = 0;
         !cell.empty() && before != cell.size() && !(is_plain(cell.front()) && is_plain(cell.back()));) {
        before = cell.size();
        for (const std::string_view space : spaces) {
            take_prefix(cell, space);
            cell.remove_suffix(cell.ends_with(space) ? space.size() : 0);
        }
    }
    return cell;
}

std::optional<Scalar> word_value(std::string_view cell) {
    if (cell.size() > 12) {
        return std::nullopt;
    }
    const std::string lower = lower_case(cell);
    std::string_view word = lower;
    if (word == "true" || word == "false") {
        return std::int64_t{word == "true" ? 1 : 0};
    }
    const double sign = take_sign(word) ? -1 : 1;
    if (word == "inf" || word == "infinity" || word == "∞") {
        return sign * std::numeric_limits<double>::infinity();
    }
    if (word == "nan" || word == "nan(ind)" || lower == "na" || lower == "n/a" || lower == "#n/a") {
        return std::numeric_limits<double>::quiet_NaN();
    }
    return std::nullopt;
}

std::optional<Scalar> cell_value(std::string_view cell, char decimal, bool single) {
    const std::string plain = plain_spelling(cell, decimal);
    if (plain.empty()) {
        return word_value(cell);
    }
    if (const auto whole = parse_number<std::int64_t>(plain); whole && (*whole != 0 || plain[0] != '-')) {
        return *whole;
    }
    if (const auto large = parse_number<std::uint64_t>(plain)) {
        return *large;
    }
    if (const auto narrow = single ? parse_number<float>(plain) : std::nullopt) {
        return double{*narrow};
    }
    if (const auto real = parse_number<double>(plain)) {
        return *real;
    }
    const auto extreme = parse_number<long double>(plain);
    return extreme && std::abs(*extreme) < 1 ? std::optional<Scalar>(static_cast<double>(*extreme)) : std::nullopt;
}

bool is_formula_error(std::string_view cell) {
    return cell.size() > 3 && cell[0] == '#' && cell[1] >= 'A' && cell[1] <= 'Z' &&
           (cell.back() == '!' || cell.back() == '?') && cell.find_first_of(",;|\t ") == std::string_view::npos;
}

bool is_number(std::string_view cell) {
    return !plain_spelling(cell, '.').empty() || !plain_spelling(cell, ',').empty() || word_value(cell);
}

std::optional<std::int64_t> plain_integer(std::string_view cell) {
    return parse_number<std::int64_t>(cell);
}

} // namespace lathe::codec
