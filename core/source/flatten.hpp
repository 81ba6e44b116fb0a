// Puts a source's headers and defines into one text. A compiler then needs no files of the user's, the cache key
// is that text, and #line directives keep every diagnostic at its own file and line.
#pragma once

#include "diagnostic.hpp"
#include "source.hpp"
#include "token.hpp"

#include <map>
#include <string>

namespace lathe {

using Defines = std::map<std::string, std::string>;

/// A define replaces the source's own #define of that name, and is hidden from the system's headers, in which a
/// name such as T or size means something else. Throws an input Error past max_source_bytes or max_include_depth,
/// and for a define that is not a name and one line.
[[nodiscard]] std::string flatten(const Source& source, const Defines& defines);

/// `#line N "file"` and its line break.
[[nodiscard]] std::string line_directive(int line, std::string_view file);

struct Place {
    std::string file;
    int line = 0;

    bool operator==(const Place&) const = default;
};

/// Where a line of flattened text came from. `tokens` are those of the whole text.
[[nodiscard]] Place original_place(const std::vector<Token>& tokens, int line);

/// Adds the cause to each syntax error on a line that declares something by the name of a define. `text` is flattened.
void explain_replaced_names(std::vector<Diagnostic>& diagnostics, std::string_view text);

} // namespace lathe
