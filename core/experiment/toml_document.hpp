// A TOML text as a tree in the file's order, with the place of every value. The only user of toml++.
#pragma once

#include "experiment.hpp"

#include <lathe/tuning/value.hpp>

#include <string>
#include <vector>

namespace lathe {

/// How deeply brackets, and the parts of one dotted key, may nest.
inline constexpr std::size_t max_toml_depth = 32;

struct TomlNode {
    enum class Kind : std::uint8_t { scalar, date, array, table };

    Kind kind = Kind::table;
    std::string key;   ///< Empty in an array.
    expr::Value value; ///< A scalar's.
    std::vector<TomlNode> children;
    /// Whether [begin, end) is the whole value. Not so for a table made by a header or a dotted key, or for an array
    /// of [[tables]]: there `begin` is where it is defined.
    bool literal = false;
    std::size_t begin = 0; ///< In bytes.
    std::size_t end = 0;
    int line = 0;

    [[nodiscard]] const TomlNode* find(std::string_view name) const;
    [[nodiscard]] const TomlNode* child(const KeyPath::value_type& part) const;
    /// Null when it is absent.
    [[nodiscard]] const TomlNode* at(const KeyPath& path) const;
    /// "a table", "a string".
    [[nodiscard]] std::string_view kind_name() const;
};

/// A [header] or a `key = value`, from the start of its first line to past the break of its last.
struct TomlStatement {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t header_keys = 0; ///< 2 for [a.b]; 0 when it is no header.
};

struct TomlDocument {
    TomlNode root;
    std::vector<TomlStatement> statements;
    std::vector<std::size_t> separators; ///< Where brackets, braces and commas stand, outside strings and comments.

    /// The index of the statement that holds an offset.
    [[nodiscard]] std::size_t statement_at(std::size_t offset) const;
};

/// Throws ExperimentError.
[[nodiscard]] TomlDocument parse_toml(std::string_view text, const std::string& file);

} // namespace lathe
