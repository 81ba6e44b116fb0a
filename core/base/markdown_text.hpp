// Text that stays text in Markdown.
#pragma once

#include <string>
#include <string_view>

namespace lathe {

/// One line, fit for a table's cell: markup is escaped, and line breaks become spaces.
[[nodiscard]] inline std::string markdown_text(std::string_view text) {
    const auto in_word = [&](std::size_t index) {
        const char c = index < text.size() ? text[index] : ' ';
        return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    };
    std::string escaped;
    for (std::size_t index = 0; index < text.size(); ++index) {
        const char c = text[index];
        // An underscore inside a word is no markup, and names are full of them.
        const bool plain = c == '_' && in_word(index - 1) && in_word(index + 1);
        if (!plain && std::string_view("\\`*_[]<>|~&$#!").find(c) != std::string_view::npos) {
            escaped += '\\';
        }
        escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    return escaped;
}

} // namespace lathe
