#include "lesson.hpp"

#include <lathe/base/files.hpp>
#include <lathe/base/suggestion.hpp>
#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>
#include <lathe/source/token.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::lessons {
namespace fs = std::filesystem;
namespace {

/// Braces that hold no choice, such as those of a nested initialiser, stay.
std::string with_words_chosen(std::string_view line, Language language) {
    std::string result;
    for (std::size_t open = line.find("{{"); open != std::string_view::npos; open = line.find("{{")) {
        const std::size_t close = line.find("}}", open);
        if (close == std::string_view::npos) {
            break;
        }
        const std::string_view inner = line.substr(open + 2, close - open - 2);
        if (const std::size_t bar = inner.find('|'); bar != std::string_view::npos && bar == inner.rfind('|')) {
            result += line.substr(0, open);
            result += language == Language::cuda ? inner.substr(0, bar) : inner.substr(bar + 1);
        } else {
            result += line.substr(0, close + 2);
        }
        line.remove_prefix(close + 2);
    }
    return result.append(line);
}

} // namespace

const Edition* Lesson::find(Language language) const {
    const auto found = std::ranges::find(editions, language, &Edition::language);
    return found == editions.end() ? nullptr : &*found;
}

const Edition& Lesson::edition(Language language) const {
    const Edition* found = find(language);
    if (found == nullptr) {
        throw Error(ErrorCategory::input, fmt::format("the lesson '{}' is not in {}", name, name_of(language)));
    }
    return *found;
}

std::string Lesson::source_name(Language language) const {
    return name + extension_of(language);
}

std::string lesson_name(const fs::path& folder) {
    const std::string whole = folder.filename();
    const std::size_t digits = whole.find_first_not_of("0123456789");
    const bool numbered = digits != std::string::npos && digits > 0 && digits + 1 < whole.size() &&
                          (whole[digits] == '-' || whole[digits] == '_');
    return numbered ? whole.substr(digits + 1) : whole;
}

std::string read_text(const fs::path& file) {
    std::error_code unreadable; // Reading the file reports this.
    if (const std::uintmax_t size = fs::file_size(file, unreadable); !unreadable && size > max_text_bytes) {
        throw Error(ErrorCategory::input, fmt::format("{} has {}, and may have at most {}", file.string(),
                                                      format_bytes(size), format_bytes(max_text_bytes)));
    }
    std::string text(without_byte_order_mark(read_file(file).text()));
    if (text.find('\0') != std::string::npos) {
        throw Error(ErrorCategory::input, file.string() + " is not plain text; save it as UTF-8");
    }
    if (text.find('\n') == std::string::npos) {
        std::ranges::replace(text, '\r', '\n');
    }
    std::erase(text, '\r');
    return text;
}

std::string key_of(Language language) {
    return language == Language::cuda ? "cuda" : "opencl";
}

std::string name_of(Language language) {
    return language == Language::cuda ? "CUDA" : "OpenCL";
}

std::string extension_of(Language language) {
    return language == Language::cuda ? ".cu" : ".cl";
}

Language parse_language(std::string key) {
    key = lower_case(key);
    if (key != "cuda" && key != "opencl") {
        throw Error(ErrorCategory::input,
                    fmt::format("there is no language '{}'{}", key, suggestion(key, {"cuda", "opencl"})));
    }
    return key == "cuda" ? Language::cuda : Language::opencl;
}

std::string in_language(std::string_view text, Language language) {
    const std::string other = "```" + key_of(language == Language::cuda ? Language::opencl : Language::cuda);
    std::string result;
    bool dropping = false;
    while (!text.empty()) {
        const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
        text.remove_prefix(line.size());
        if (dropping) {
            dropping = !line.starts_with("```");
        } else if (line.substr(0, line.find_last_not_of(" \n") + 1) == other) {
            dropping = true;
        } else {
            result += with_words_chosen(line, language);
        }
    }
    return result;
}

std::string to_string(const Sizes& sizes) {
    std::string text;
    for (const Named<std::string>& size : sizes) {
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", size.name, size.value);
    }
    return text;
}

bool names_starter(const StepKeys& keys) {
    const fs::path source = keys.source ? fs::path(keys.source->value).lexically_normal() : fs::path();
    return source == "starter.cu" || source == "starter.cl";
}

} // namespace lathe::lessons
