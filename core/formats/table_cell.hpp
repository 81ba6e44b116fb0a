// The numbers in a table's cells, as people and spreadsheets write them. No locale has a say.
#pragma once

#include <lathe/compute/element_type.hpp>

namespace lathe::codec {

/// Without white space at either end, no-break spaces included.
[[nodiscard]] std::string_view trimmed(std::string_view cell);

/// nan, inf, NA, true and their like. These may also be a column's name.
[[nodiscard]] std::optional<Scalar> word_value(std::string_view cell);

/// A word, or a number with `decimal` as its mark. The other mark, spaces and apostrophes may set off thousands. With
/// `single`, a fraction is rounded straight to f32. Nothing for any other text, and for a number too large for f64.
[[nodiscard]] std::optional<Scalar> cell_value(std::string_view cell, char decimal, bool single = false);

/// What a spreadsheet shows for a formula that failed, in any language: #DIV/0!, #NAME?, #WERT!.
[[nodiscard]] bool is_formula_error(std::string_view cell);

/// With either mark.
[[nodiscard]] bool is_number(std::string_view cell);
/// Digits alone, perhaps after a minus sign.
[[nodiscard]] std::optional<std::int64_t> plain_integer(std::string_view cell);

} // namespace lathe::codec
