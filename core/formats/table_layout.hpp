// Works out from a table's first rows how its cells are set apart, and where its numbers are.
#pragma once

#include "codec.hpp"
#include "table_rows.hpp"

namespace lathe::codec {

struct TableLayout {
    char delimiter = ',';
    std::size_t first_row = 1;        ///< The number of the first row of numbers.
    std::size_t begin = 0;            ///< The first column that is not empty throughout, from 0.
    std::size_t end = 0;              ///< One past the last.
    std::vector<std::size_t> columns; ///< The ones to read, in order.
    std::vector<std::string> notes;   ///< What is left out.
};

/// Throws an AmbiguousFile rather than leave out anything that may be data.
[[nodiscard]] TableLayout find_layout(std::string_view text, const ReadOptions& options, TableOrigin origin);

/// "row 3, column 2", with `column` from 0.
[[nodiscard]] std::string place_of(std::size_t row, std::size_t column);
/// Why a cell is refused, with its place.
[[nodiscard]] std::string not_a_number(const Row& row, std::size_t column);
[[noreturn]] void refuse_open_quote(std::size_t row);

} // namespace lathe::codec
