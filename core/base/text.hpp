// Small operations on UTF-8 text. None of them follows the locale.
#pragma once

#include <algorithm>
#include <charconv>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

/// Changes only ASCII letters.
[[nodiscard]] inline std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    }
    return lower;
}

[[nodiscard]] inline std::string without_spaces(std::string_view text) {
    std::string packed(text);
    std::erase(packed, ' ');
    return packed;
}

/// Without the blanks and line breaks at either end.
[[nodiscard]] inline std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blank = " \t\r\n";
    const std::size_t begin = text.find_first_not_of(blank);
    return begin == std::string_view::npos ? "" : text.substr(begin, text.find_last_not_of(blank) + 1 - begin);
}

/// Removes `prefix` if it is there, and tells whether it was.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

/// Nothing unless all of the text is one number that `T` can hold.
template <typename T>
[[nodiscard]] std::optional<T> parse_number(std::string_view text) {
    T value{};
    const auto result = std::from_chars(text.data(), text.data() + text.size(), value);
    return result.ec == std::errc() && result.ptr == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// False for the later bytes of a character.
[[nodiscard]] inline bool starts_character(char c) {
    return (static_cast<unsigned char>(c) & 0xC0U) != 0x80;
}

[[nodiscard]] inline bool is_any(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::find(words, word) != words.end();
}

/// "a, b or c", where `last_word` is "or".
[[nodiscard]] inline std::string format_list(const std::vector<std::string>& items, std::string_view last_word) {
    std::string text;
    for (std::size_t index = 0; index < items.size(); ++index) {
        text += index == 0 ? "" : index + 1 < items.size() ? ", " : " " + std::string(last_word) + " ";
        text += items[index];
    }
    return text;
}

/// The message of a JSON library's exception, without its code and without the bytes that it quotes from the file.
[[nodiscard]] inline std::string_view json_cause(std::string_view what) {
    return what.substr(0, what.find("; last read")).substr(what.find(' ') + 1, 200);
}

} // namespace lathe
