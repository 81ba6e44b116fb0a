// Splits C-family text into tokens. It expands no macros, and never fails: what it cannot place is punctuation.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

enum class TokenKind : std::uint8_t {
    identifier,
    number,
    literal,     ///< A string or a character, with its quotes.
    punctuation, ///< One character, or one of "::", "->" and "<<<".
    directive,   ///< A whole preprocessor line from its '#', with its continuations and without its line break.
};

struct Token {
    TokenKind kind;
    std::string_view text; ///< Points into the text that was split.
    int line;              ///< From 1.

    [[nodiscard]] bool is(std::string_view other) const { return text == other; }
};

[[nodiscard]] std::string_view without_byte_order_mark(std::string_view text);

/// Spaces in place of everything but line breaks, so that what follows keeps its line and column.
[[nodiscard]] std::string blanked(std::string_view text);

/// From the start of `first` to the end of `last`, two tokens of one text.
[[nodiscard]] std::string_view text_between(const Token& first, const Token& last);

/// Comments and white space are left out.
[[nodiscard]] std::vector<Token> tokenize(std::string_view text);

/// The tokens of a directive after its '#': {"define", "N", "4"}.
[[nodiscard]] std::vector<Token> directive_tokens(const Token& directive);

/// The index of the bracket that closes the (, [ or { at `open`; tokens.size() when there is none.
[[nodiscard]] std::size_t matching_bracket(const std::vector<Token>& tokens, std::size_t open);

} // namespace lathe
