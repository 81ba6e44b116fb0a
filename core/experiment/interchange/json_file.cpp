#include "json_file.hpp"

#include "../tuning_files.hpp"

#include <lathe/base/files.hpp>
#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <zlib.h>

#include <array>

namespace lathe::interchange {
namespace {

std::string decompressed(const std::filesystem::path& path) {
    std::error_code error;
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
        std::filesystem::is_regular_file(path, error) ? gzopen(path.c_str(), "rbe") : nullptr, gzclose);
    if (!file) {
        refuse(std::filesystem::exists(path, error) ? "it cannot be read as a file" : "there is no such file");
    }
    std::string text;
    std::array<char, 65536> chunk{};
    // zlib passes other files through, and gives what there is of one that was cut off.
    for (int count = 0; (count = gzread(file.get(), chunk.data(), chunk.size())) != 0;) {
        if (count < 0) {
            refuse("its compressed data is damaged");
        }
        if (text.size() + count > max_tuning_file_bytes) {
            refuse("a tuning file may hold at most " + format_bytes(max_tuning_file_bytes));
        }
        text.append(chunk.data(), count);
    }
    return text;
}

} // namespace

void refuse(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

void refuse_json(const Json::exception& error) {
    refuse(fmt::format("it is not valid JSON: {}", json_cause(error.what())));
}

std::string read_json_text(const std::filesystem::path& path) {
    const std::string text = decompressed(path);
    std::string result;
    std::size_t copied = 0;
    int depth = 0;
    bool in_string = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (in_string) {
            at += c == '\\' ? 1 : 0;
            in_string = c != '"';
            continue;
        }
        in_string = c == '"';
        depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
        if (depth > max_tuning_file_depth) {
            refuse(fmt::format("a tuning file may nest at most {} deep", max_tuning_file_depth));
        }
        for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
            if (c == word[0] && text.compare(at, word.size(), word) == 0) {
                result.append(text, copied, at - copied).append("null");
                copied = at + word.size();
                at = copied - 1;
            }
        }
    }
    return copied == 0 ? text : result.append(text, copied);
}

const Json* member(const Json& object, std::string key) {
    auto found = object.find(key);
    if (found == object.end()) {
        key[0] = static_cast<char>(key[0] ^ ' ');
        found = object.find(key);
    }
    return found == object.end() || found->is_null() ? nullptr : &*found;
}

std::string text_of(const Json& object, const std::string& key) {
    const Json* found = member(object, key);
    return found == nullptr ? "" : found->is_string() ? found->get<std::string>() : to_string(to_value(*found));
}

std::vector<Json> list_of(const Json& object, const std::string& key) {
    const Json* found = member(object, key);
    return found == nullptr    ? std::vector<Json>()
           : found->is_array() ? found->get<std::vector<Json>>()
                               : std::vector<Json>(1, *found);
}

expr::Value to_value(const Json& json) {
    if (json.is_boolean()) {
        return expr::Value(json.get<bool>());
    }
    if (json.is_number()) {
        const bool whole = json.is_number_integer() && json.get<double>() < 0x1p63;
        return whole ? expr::Value(json.get<std::int64_t>()) : expr::Value(json.get<double>());
    }
    return expr::Value(json.is_string() ? json.get<std::string>() : json.dump());
}

Json to_json(const expr::Value& value) {
    return value.is_bool()      ? Json(value.truth())
           : value.is_integer() ? Json(value.integer())
           : value.is_float()   ? Json(value.number())
                                : Json(value.string());
}

} // namespace lathe::interchange
