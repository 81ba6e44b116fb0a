// Splits C-family tokens into declarations. This is an outline, not a parse: it finds where things are and what
// they are called, and leaves their types to the compiler.
#pragma once

#include "token.hpp"

#include <optional>
#include <string>

namespace lathe {

/// Indices are into the tokens that were split.
struct Declaration {
    std::size_t begin = 0;
    std::size_t end = 0;                   ///< One past its last token.
    std::size_t head = 0;                  ///< Its first token after "template <...>".
    std::optional<std::size_t> parameters; ///< For a function: the "(" of its parameters.
    std::optional<std::size_t> body;       ///< The "{" of a function's or a type's definition.
    std::string name;                      ///< For a function.
    std::string scope;                     ///< "outer::inner::" for its named namespaces.
    bool c_linkage = false;

    [[nodiscard]] bool is_template() const { return head != begin; }
};

/// The declarations among tokens [begin, end), those in namespaces and extern "C" blocks included. Every branch of
/// an #if is taken.
[[nodiscard]] std::vector<Declaration> split_declarations(const std::vector<Token>& tokens, std::size_t begin,
                                                          std::size_t end);

/// The ranges [first, last) between the commas of a list that starts after the "(" or "<" at `open`.
/// `close` receives the index of its closing bracket.
[[nodiscard]] std::vector<std::pair<std::size_t, std::size_t>>
split_list(const std::vector<Token>& tokens, std::size_t open, std::size_t* close = nullptr);

} // namespace lathe
