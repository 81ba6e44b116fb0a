// The texts that tests start from.
#pragma once

#include <lathe/base/files.hpp>

#include <string>

namespace lathe::test {

inline std::string text_of(const std::filesystem::path& file) {
    return std::string(read_file(file).text());
}

/// With `to` for the first `from`. Throws when there is none.
inline std::string replaced(std::string text, const std::string& from, const std::string& to) {
    return text.replace(text.find(from), from.size(), to);
}

/// With a byte order mark and CRLF.
inline std::string as_windows_saves(std::string_view text) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : text) {
        saved += c == '\n' ? std::string("\r\n") : std::string(1, c);
    }
    return saved;
}

} // namespace lathe::test
