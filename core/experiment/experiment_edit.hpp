// Changes one value in an experiment's text and leaves the rest, comments included, as the user wrote it.
#pragma once

#include "experiment.hpp"

#include <string>
#include <vector>

namespace lathe {

/// TOML for a string: "a \"b\"".
[[nodiscard]] std::string toml_string(std::string_view text);
/// Throws an input Error for a file name that TOML cannot hold.
void require_spellable(std::string_view file);
/// TOML for an expression: a plain number stays a number, a list becomes an array, and the rest is a string.
[[nodiscard]] std::string toml_formula(std::string_view expression);
/// TOML for a key: in quotes only where it needs them.
[[nodiscard]] std::string toml_key(std::string_view key);
/// TOML for an entry of `args`.
[[nodiscard]] std::string toml_argument(const ArgumentSpec& argument);
/// "[a, b]" from values that are TOML already.
[[nodiscard]] std::string toml_array(const std::vector<std::string>& values);
/// An op step's inputs or outputs, without the skipped ones at the end.
[[nodiscard]] std::string toml_operands(std::vector<std::string> names);
[[nodiscard]] std::string toml_attribute(std::string_view text);

/// Replaces the value at `path` with `value`, which is TOML, or adds it with any tables that lead to it.
/// Throws an input Error when `text` is not TOML, or the result would not be.
[[nodiscard]] std::string set_value(std::string_view text, const KeyPath& path, std::string_view value);
/// Removes a key, or a whole [[table]] of an array. Does nothing when it is absent.
[[nodiscard]] std::string remove_value(std::string_view text, const KeyPath& path);
/// Adds a [[name]] table after the others of its name, or else at the end. The values are TOML.
[[nodiscard]] std::string append_table(std::string_view text, std::string_view name,
                                       const std::vector<Named<std::string>>& keys);
/// Exchanges table `index` of the array [[name]] with the next. Each takes along the comment lines right above it.
[[nodiscard]] std::string swap_tables(std::string_view text, std::string_view name, std::size_t index);

/// Makes `tensor`'s check compare with `file`, replacing any check that it has.
[[nodiscard]] std::string set_reference_file(std::string_view text, const std::string& tensor, const std::string& file);

} // namespace lathe
