// Reads the tables that say what to run: a [[step]] with its overrides, and the reference kernel of a [[check]].
#pragma once

#include "toml_field.hpp"

namespace lathe {

[[nodiscard]] Step parse_step(const TomlField& table);
[[nodiscard]] ReadKeys parse_read_keys(const TomlField& table);
[[nodiscard]] Check parse_check(const TomlField& table);

/// Refuses a name that expressions could not use, or that could not be a file's.
void require_name(const TomlField& at, const std::string& name, std::string_view noun);

} // namespace lathe
