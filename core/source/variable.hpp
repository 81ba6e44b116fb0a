// Reads plain declarations of variables, parameters and typedefs.
#pragma once

#include "token.hpp"

#include <optional>

namespace lathe {

using TokenRange = std::pair<std::size_t, std::size_t>;

/// Whether a word is a fundamental type or a qualifier.
[[nodiscard]] bool is_type_word(std::string_view word);

/// Empty for an unnamed parameter.
[[nodiscard]] std::string parameter_name(const std::vector<Token>& tokens, TokenRange parameter);

struct PlainType {
    TokenRange base;  ///< "unsigned int" or "a::Pair<int>", without the qualifiers before it.
    int pointers = 0; ///< An array counts as one.
};

/// The type that `range` starts with.
[[nodiscard]] std::optional<PlainType> leading_type(const std::vector<Token>& tokens, TokenRange range);

struct Variable {
    PlainType type;
    bool is_typedef = false;
    TokenRange value; ///< What follows its "="; empty without one.
};

/// What the name at `index` is declared as, if this is its declaration. Looks back no further than `first`.
[[nodiscard]] std::optional<Variable> variable_at(const std::vector<Token>& tokens, std::size_t first,
                                                  std::size_t index);

} // namespace lathe
