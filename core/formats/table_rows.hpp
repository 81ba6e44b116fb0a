// Splits a table's text into rows of cells.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace lathe::codec {

inline constexpr std::size_t max_table_bytes = std::size_t{256} << 20U;
inline constexpr std::size_t max_table_columns = std::size_t{1} << 22U;

struct Row {
    std::size_t number = 0;         ///< From 1, as a spreadsheet counts.
    std::vector<std::string> cells; ///< Trimmed, and without their quotes.

    /// The cells up to the last that is not empty; 0 for a blank row.
    [[nodiscard]] std::size_t width() const;
    /// Empty past the end.
    [[nodiscard]] std::string_view cell(std::size_t column) const;
    /// It starts with a '#' that does not start a spreadsheet's error, such as #DIV/0!.
    [[nodiscard]] bool is_comment() const;
};

/// Calls `visit` for each row until it returns false. Any run of spaces and tabs counts as one `delimiter` of ' '.
/// Returns the number of a last row whose quote is never closed, which is not visited, or else 0.
std::size_t for_each_row(std::string_view text, char delimiter, const std::function<bool(const Row&)>& visit);

} // namespace lathe::codec
