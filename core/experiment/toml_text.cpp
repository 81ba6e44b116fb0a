// Spells values as TOML, for experiment_edit.hpp.
#include "experiment_edit.hpp"

#include <lathe/base/text.hpp>
#include <lathe/formats/codec.hpp>
#include <lathe/tuning/expression.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

/// Splits at the commas that are outside brackets and strings.
std::vector<std::string_view> split_elements(std::string_view text) {
    std::vector<std::string_view> parts;
    std::size_t begin = 0;
    int depth = 0;
    char quote = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        if (quote != 0) {
            at += c == '\\' ? 1 : 0;
            quote = c == quote ? '\0' : quote;
        } else if (c == '"' || c == '\'') {
            quote = c;
        } else if (c == ',' && depth == 0) {
            parts.push_back(text.substr(begin, at - begin));
            begin = at + 1;
        } else {
            depth += (c == '(' || c == '[' ? 1 : 0) - (c == ')' || c == ']' ? 1 : 0);
        }
    }
    if (!trimmed(text.substr(begin)).empty()) {
        parts.push_back(text.substr(begin));
    }
    return parts;
}

std::string spell(const expr::Expression& expression) {
    using Kind = expr::Node::Kind;
    const std::string& text = expression.text();
    const expr::Node& root = expression.root();
    if (root.kind == Kind::list) {
        std::vector<std::string_view> parts = split_elements(text);
        if (parts.size() == 1 && !text.ends_with(',')) {
            parts = split_elements(std::string_view(text).substr(1, text.size() - 2));
        }
        std::vector<std::string> elements;
        elements.reserve(parts.size());
        for (const std::string_view part : parts) {
            elements.push_back(toml_formula(part));
        }
        return elements.size() == root.children.size() && !text.starts_with("([") && !text.starts_with("((")
                   ? toml_array(elements)
                   : toml_string(text);
    }
    const bool negative = root.kind == Kind::unary && root.op == expr::Operator::negate;
    const expr::Node& digits = negative ? root.children[0] : root;
    if (digits.kind != Kind::constant || !digits.constant.is_number()) {
        return toml_string(text);
    }
    const expr::Value value = expression.evaluate();
    return value.is_bool() ? (value.truth() ? "true" : "false") : to_string(value);
}

} // namespace

std::string toml_string(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
        if (const std::size_t escape = std::string_view("\"\\\n\t").find(c); escape != std::string_view::npos) {
            result += {'\\', "\"\\nt"[escape]};
        } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') {
            result += fmt::format("\\u{:04X}", static_cast<int>(c));
        } else {
            result += c;
        }
    }
    return result + '"';
}

void require_spellable(std::string_view file) {
    if (!codec::is_utf8(file)) {
        throw Error(ErrorCategory::input, "the name " + codec::shown(file) + " is not UTF-8; rename the file");
    }
}

std::string toml_formula(std::string_view expression) {
    try {
        return spell(expr::Expression(std::string(trimmed(expression))));
    } catch (const expr::ExpressionError&) {
        // It is kept as typed, and reading the file says what is wrong with it.
        return toml_string(expression);
    }
}

std::string toml_argument(const ArgumentSpec& argument) {
    if (argument.kind == ArgumentSpec::Kind::structure) {
        std::vector<std::string> fields;
        for (const ArgumentSpec& field : argument.fields) {
            fields.push_back(toml_argument(field));
        }
        return fmt::format("{{ struct = {} }}", toml_array(fields));
    }
    std::string value = toml_formula(argument.formula.value);
    if (argument.kind == ArgumentSpec::Kind::expression) {
        return value;
    }
    return fmt::format("{{ {} = {} }}",
                       argument.kind == ArgumentSpec::Kind::typed ? toml_key(argument.type) : "local_bytes", value);
}

std::string toml_array(const std::vector<std::string>& values) {
    return fmt::format("[{}]", fmt::join(values, ", "));
}

std::string toml_operands(std::vector<std::string> names) {
    while (!names.empty() && names.back() == "-") {
        names.pop_back();
    }
    std::ranges::transform(names, names.begin(), toml_string);
    return toml_array(names);
}

std::string toml_attribute(std::string_view text) {
    // A list of strings is no list of expressions.
    return text.find_first_of("\"'") == std::string_view::npos ? toml_formula(text) : toml_string(text);
}

std::string toml_key(std::string_view key) {
    constexpr std::string_view bare = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-";
    return !key.empty() && key.find_first_not_of(bare) == std::string_view::npos ? std::string(key) : toml_string(key);
}

} // namespace lathe
