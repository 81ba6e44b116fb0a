// Splits an expression into numbers, strings, words and symbols.
#pragma once

#include "value.hpp"

namespace lathe::expr {

struct Lexeme {
    enum class Kind : std::uint8_t { constant, name, symbol, end }; ///< Keywords are symbols.

    Kind kind = Kind::end;
    std::string_view text;
    std::size_t offset = 0;
    Value constant;
};

/// The last one is of kind `end`. Throws ExpressionError.
[[nodiscard]] std::vector<Lexeme> lex(std::string_view text);

} // namespace lathe::expr
