// JSON as tuners really write it: perhaps gzipped, with Python's NaN, and with keys in any case.
#pragma once

#include <lathe/tuning/value.hpp>

#include <nlohmann/json.hpp>

#include <filesystem>

namespace lathe::interchange {

using Json = nlohmann::ordered_json;

/// Decompressed, within the limits of size and nesting, and with null in place of NaN and Infinity.
/// Throws an input Error that does not name the file.
[[nodiscard]] std::string read_json_text(const std::filesystem::path& path);

/// Throws an input Error with the line and the column.
[[noreturn]] void refuse_json(const Json::exception& error);
[[noreturn]] void refuse(const std::string& cause);

/// Null when it is absent or null, or `object` is none. The case of the key's first letter does not matter.
[[nodiscard]] const Json* member(const Json& object, std::string key);
/// A string member, or a number's text. Empty when it is absent.
[[nodiscard]] std::string text_of(const Json& object, const std::string& key);
/// An array member's elements; a single object or string stands for a list of one.
[[nodiscard]] std::vector<Json> list_of(const Json& object, const std::string& key);

/// What is neither a number, a truth value nor a string becomes its JSON text.
[[nodiscard]] expr::Value to_value(const Json& json);
[[nodiscard]] Json to_json(const expr::Value& value);

} // namespace lathe::interchange
