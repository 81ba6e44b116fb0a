// Reads #include lines, and says where their files may be.
#pragma once

#include "token.hpp"

#include <functional>
#include <map>
#include <optional>
#include <string>

namespace lathe {

struct Include {
    std::string name;
    bool quoted = false;
};

/// Follows a text's directives in order, so that it also understands `#include NAME` after `#define NAME "file"`.
class IncludeReader {
public:
    /// The file that a directive includes, if it is an include. `words` are its directive_tokens().
    [[nodiscard]] std::optional<Include> read(const std::vector<Token>& words);

private:
    std::map<std::string, std::string, std::less<>> names_;
};

/// Normalised paths, in the order in which a compiler would try them.
[[nodiscard]] std::vector<std::string> include_candidates(const Include& include, const std::string& including_file,
                                                          const std::vector<std::string>& directories);

/// Puts one line from `replace` in the place of each include for which it gives any. Other lines keep their numbers.
[[nodiscard]] std::string replace_includes(std::string_view text,
                                           const std::function<std::string(const Include&)>& replace);

} // namespace lathe
