// Text as a cell of a CSV file.
#pragma once

#include <string>

namespace lathe {

/// Quoted where need be. Text that a spreadsheet would take for a formula gets an apostrophe.
[[nodiscard]] inline std::string csv_text(std::string text) {
    const std::size_t first = text.find_first_not_of(" \n");
    if (first != std::string::npos && text.find_first_of("=+-@\t\r") == first) {
        text.insert(0, 1, '\'');
    }
    if (text.find_first_of(",;\"\t\r\n") == std::string::npos) {
        return text;
    }
    std::string quoted = "\"";
    for (const char c : text) {
        quoted.append(c == '"' ? 2 : 1, c);
    }
    return quoted + '"';
}

} // namespace lathe
