#include "expression_lexer.hpp"

#include "expression.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace lathe::expr {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word(char c) {
    return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

bool is_keyword(std::string_view word) {
    constexpr std::string_view keywords[]{"and", "else", "for", "if", "in", "not", "or"};
    return std::ranges::find(keywords, word) != std::end(keywords);
}

/// TOML's spellings are taken too, since users write both in one file.
std::optional<Value> named_constant(std::string_view word) {
    if (word == "True" || word == "true" || word == "False" || word == "false") {
        return Value(word.size() == 4);
    }
    return word == "None" ? std::optional(Value()) : std::nullopt;
}

class Lexer {
public:
    explicit Lexer(std::string_view text) : text_(text) {}

    Lexeme next() {
        begin_ = at_ = std::min(text_.size(), text_.find_first_not_of(" \t\r\n", at_));
        if (at_ == text_.size()) {
            return made(Lexeme::Kind::end);
        }
        if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
            return made(Lexeme::Kind::constant, number());
        }
        if (peek() == '"' || peek() == '\'') {
            return made(Lexeme::Kind::constant, string());
        }
        return is_word(peek()) ? word() : symbol();
    }

private:
    [[nodiscard]] char peek(std::size_t ahead = 0) const {
        return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
    }
    [[nodiscard]] std::string_view taken() const { return text_.substr(begin_, at_ - begin_); }
    [[nodiscard]] Lexeme made(Lexeme::Kind kind, Value constant = {}) const {
        return {kind, taken(), begin_, std::move(constant)};
    }
    [[noreturn]] void fail(std::string_view cause) const { throw ExpressionError(text_, begin_, cause); }

    Lexeme word() {
        while (is_word(peek()) || (peek() == '.' && is_word(peek(1)) && !is_digit(peek(1)))) {
            ++at_;
        }
        if (const std::optional<Value> constant = named_constant(taken())) {
            return made(Lexeme::Kind::constant, *constant);
        }
        return made(is_keyword(taken()) ? Lexeme::Kind::symbol : Lexeme::Kind::name);
    }

    Lexeme symbol() {
        const std::string_view pair = text_.substr(at_, 2);
        if (pair == "&&" || pair == "||") {
            fail(fmt::format("write '{}' for '{}'", pair == "&&" ? "and" : "or", pair));
        }
        constexpr std::string_view pairs[]{"**", "//", "<<", ">>", "<=", ">=", "==", "!="};
        if (std::ranges::find(pairs, pair) != std::end(pairs)) {
            at_ += 2;
        } else if (std::string_view("+-*/%@&|^~<>()[],=").find(peek()) != std::string_view::npos) {
            ++at_;
        } else if (peek() == '!' || peek() == '?') {
            fail(peek() == '!' ? "write 'not' for '!'" : "write 'a if condition else b' for 'condition ? a : b'");
        } else {
            fail(peek() > ' ' && peek() <= '~' ? fmt::format("unexpected '{}'", peek()) : "unexpected character");
        }
        return made(Lexeme::Kind::symbol);
    }

    Value number() {
        const std::size_t prefix = peek() == '0' ? std::string_view("xXoObB").find(peek(1)) : std::string_view::npos;
        const int base = prefix < 2 ? 16 : prefix < 4 ? 8 : prefix < 6 ? 2 : 10;
        at_ += base == 10 ? 0 : 2;
        std::string digits;
        const auto in_exponent = [&] { return base == 10 && (digits.ends_with('e') || digits.ends_with('E')); };
        for (; is_word(peek()) || peek() == '.' || ((peek() == '+' || peek() == '-') && in_exponent()); ++at_) {
            digits.append(peek() == '_' ? 0 : 1, peek());
        }
        const char* const end = digits.data() + digits.size();
        const bool is_float = base == 10 && digits.find_first_of(".eE") != std::string::npos;
        double real = 0;
        std::int64_t integer = 0;
        const auto parsed =
            is_float ? std::from_chars(digits.data(), end, real) : std::from_chars(digits.data(), end, integer, base);
        if (parsed.ptr != end || digits.empty()) {
            fail(fmt::format("'{}' is not a number", taken()));
        }
        if (parsed.ec != std::errc{}) {
            fail(fmt::format("{} does not fit {}", taken(), is_float ? "a float" : "a 64-bit integer"));
        }
        if (!is_float && base == 10 && integer != 0 && digits.starts_with('0')) {
            fail("an integer cannot start with 0; write 0o for octal");
        }
        return is_float ? Value(real) : Value(integer);
    }

    Value string() {
        const char quote = text_[at_++];
        std::string text;
        for (; peek() != quote; ++at_) {
            if (at_ == text_.size()) {
                fail("this string has no closing quote");
            }
            const std::size_t escape = std::string_view("\\'\"nrt").find(peek(1));
            if (peek() == '\\' && escape != std::string_view::npos) {
                text += "\\'\"\n\r\t"[escape];
                ++at_;
            } else {
                text += peek();
            }
        }
        ++at_;
        return Value(std::move(text));
    }

    std::string_view text_;
    std::size_t begin_ = 0;
    std::size_t at_ = 0;
};

} // namespace

std::vector<Lexeme> lex(std::string_view text) {
    Lexer lexer(text);
    std::vector<Lexeme> lexemes{lexer.next()};
    while (lexemes.back().kind != Lexeme::Kind::end) {
        lexemes.push_back(lexer.next());
    }
    return lexemes;
}

bool is_name(std::string_view text) {
    return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word) && !is_keyword(text) &&
           !named_constant(text);
}

} // namespace lathe::expr
