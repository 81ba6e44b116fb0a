#include "read_options.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace lathe {
namespace {

template <typename T>
T number(std::string_view key, std::string_view text) {
    const std::optional<T> value = parse_number<T>(text);
    if (!value) {
        throw Error(ErrorCategory::input,
                    fmt::format("{} takes {}, not '{}'", key,
                                std::is_integral_v<T> ? "a whole number from 0 up" : "a number or nan", text));
    }
    return *value;
}

/// Each of `marks` may be given as itself, or by the name in the same place.
char mark(std::string_view key, std::string_view text, std::string_view marks, const std::vector<std::string>& names) {
    for (std::size_t index = 0; index < marks.size(); ++index) {
        if (text == names[index] || text == marks.substr(index, 1)) {
            return marks[index];
        }
    }
    throw Error(ErrorCategory::input, fmt::format("{} cannot be '{}'{}", key, text, suggestion(text, names)));
}

std::string with_choices(std::string cause, const std::vector<AmbiguousFile::Choice>& choices) {
    for (std::size_t index = 0; index < choices.size(); ++index) {
        const AmbiguousFile::Choice& choice = choices[index];
        cause += fmt::format("{} {}={} ({})", index == 0 ? "; use the read option" : " or", choice.key, choice.value,
                             choice.label);
    }
    return cause;
}

} // namespace

void ReadOptions::set(std::string_view key, std::string_view value) {
    if (key == "offset") {
        offset = number<std::size_t>(key, value);
    } else if (key == "byte_order") {
        big_endian = mark(key, value, "<>", {"little", "big"}) == '>';
    } else if (key == "delimiter") {
        delimiter = mark(key, value, ",;\t |", {"comma", "semicolon", "tab", "space", "bar"});
    } else if (key == "decimal") {
        decimal = mark(key, value, ".,", {"point", "comma"});
    } else if (key == "skip_rows") {
        skip_rows = number<std::size_t>(key, value);
    } else if (key == "columns") {
        columns = value;
    } else if (key == "empty") {
        empty = number<double>(key, value);
    } else {
        throw Error(ErrorCategory::input, fmt::format("unknown option '{}' for reading a file{}", key,
                                                      suggestion(key, {"offset", "byte_order", "delimiter", "decimal",
                                                                       "skip_rows", "columns", "empty"})));
    }
}

Shape parse_shape(std::string_view text) {
    const auto refuse = [&] {
        throw Error(ErrorCategory::input, fmt::format("'{}' is not a shape; write it as 2,3 or 2x3", text));
    };
    std::string_view rest = text;
    const auto accept = [&](std::string_view token) {
        rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
        return take_prefix(rest, token);
    };
    const std::string_view close = accept("[") ? "]" : accept("(") ? ")" : "";
    Shape shape;
    while (accept("") && !rest.empty() && (close.empty() || !rest.starts_with(close))) {
        const auto parsed = std::from_chars(rest.begin(), rest.end(), shape.emplace_back());
        if (parsed.ec != std::errc()) {
            refuse();
        }
        rest = {parsed.ptr, rest.end()};
        static_cast<void>(accept(",") || accept("x") || accept("X") || accept("×"));
    }
    if (!accept(close) || !accept("") || !rest.empty() || (shape.empty() && close.empty())) {
        refuse();
    }
    try {
        static_cast<void>(element_count(shape));
    } catch (const Error& error) {
        throw Error(ErrorCategory::input, error.what());
    }
    return shape;
}

AmbiguousFile::AmbiguousFile(const std::string& cause, std::vector<Choice> choices)
    : Error(ErrorCategory::input, with_choices(cause, choices)), cause_(cause), choices_(std::move(choices)) {}

} // namespace lathe
