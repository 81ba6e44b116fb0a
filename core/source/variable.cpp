#include "variable.hpp"

#include "declaration.hpp"

#include <lathe/base/text.hpp>

#include <algorithm>

namespace lathe {
namespace {

bool is_qualifier(std::string_view word) {
    return is_any(word, {"const", "volatile", "__restrict", "__restrict__", "restrict"});
}

/// The first token of the statement or parameter that holds `index`. Nothing among the arguments of a call.
std::optional<std::size_t> start_of_declaration(const std::vector<Token>& tokens, std::size_t first,
                                                std::size_t index) {
    std::size_t start = index;
    for (int depth = 0; start > first; --start) {
        const Token& before = tokens[start - 1];
        if (is_any(before.text, {";", "{", "}"}) || before.kind == TokenKind::directive) {
            break;
        }
        depth += before.is(")") ? 1 : before.is("(") ? -1 : 0;
        if (depth < 0) {
            std::size_t close = 0;
            const std::vector<TokenRange> items = split_list(tokens, start - 1, &close);
            const auto item = std::find_if(items.begin(), items.end(), [&](auto r) { return index < r.second; });
            const bool defines =
                close + 1 < tokens.size() && is_any(tokens[close + 1].text, {"{", "const", "noexcept"});
            return defines && item != items.end() ? std::optional(item->first) : std::nullopt;
        }
    }
    return start;
}

} // namespace

bool is_type_word(std::string_view word) {
    return is_qualifier(word) ||
           is_any(word, {"void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned"});
}

std::string parameter_name(const std::vector<Token>& tokens, TokenRange parameter) {
    std::string name;
    for (std::size_t index = parameter.first + 1; index < parameter.second; ++index) {
        const Token& token = tokens[index];
        if (token.is("=") || token.is("[")) {
            break;
        }
        if (token.kind == TokenKind::identifier && !is_type_word(token.text)) {
            name = token.text;
        } else if (token.is("*") || token.is(">")) {
            name.clear();
        }
    }
    return name;
}

std::optional<PlainType> leading_type(const std::vector<Token>& tokens, TokenRange range) {
    std::size_t at = range.first;
    const auto word = [&] { return at < range.second ? tokens[at].text : std::string_view(); };
    while (is_qualifier(word()) || is_any(word(), {"static", "constexpr", "inline", "typedef", "struct"})) {
        ++at;
    }
    PlainType type{{at, at}};
    while (is_type_word(word()) && !is_qualifier(word())) {
        ++at;
    }
    for (bool more = at == type.base.first; more; at += more ? 1 : 0) {
        if (at >= range.second || tokens[at].kind != TokenKind::identifier ||
            is_any(word(), {"return", "else", "delete", "case", "goto", "throw", "do"})) {
            return std::nullopt;
        }
        if (++at; word() == "<") {
            static_cast<void>(split_list(tokens, at, &at));
            if (++at > range.second) {
                return std::nullopt;
            }
        }
        more = word() == "::";
    }
    type.base.second = at;
    for (; is_qualifier(word()) || is_any(word(), {"*", "&"}); ++at) {
        type.pointers += word() == "*" ? 1 : 0;
    }
    return type;
}

std::optional<Variable> variable_at(const std::vector<Token>& tokens, std::size_t first, std::size_t index) {
    if (index + 1 >= tokens.size() || !is_any(tokens[index + 1].text, {";", ",", "=", ")", "[", "(", "{"})) {
        return std::nullopt;
    }
    const auto start = start_of_declaration(tokens, first, index);
    const auto type = start ? leading_type(tokens, {*start, index}) : std::nullopt;
    if (!type) {
        return std::nullopt;
    }
    Variable variable{{type->base, tokens[index + 1].is("[") ? 1 : 0}, tokens[*start].is("typedef"), {}};
    std::size_t at = index;
    for (; at > type->base.second && !tokens[at - 1].is(","); --at) {
        if (!is_qualifier(tokens[at - 1].text) && !is_any(tokens[at - 1].text, {"*", "&"})) {
            return std::nullopt;
        }
        variable.type.pointers += tokens[at - 1].is("*") ? 1 : 0;
    }
    if (tokens[index + 1].is("=")) {
        const std::vector<TokenRange> rest = split_list(tokens, index + 1);
        variable.value = rest.empty() ? TokenRange{} : rest.front();
    }
    return variable;
}

} // namespace lathe
