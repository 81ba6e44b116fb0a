#include "token.hpp"

#include <algorithm>
#include <string>

namespace lathe {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word(char c) {
    return is_digit(c) || c == '_' || c == '$' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
           static_cast<unsigned char>(c) >= 0x80;
}

class Lexer {
public:
    Lexer(std::string_view text, int line, bool directives) : text_(text), line_(line), directives_(directives) {}

    std::vector<Token> tokens() {
        std::vector<Token> found;
        bool line_start = true;
        while (at_ < text_.size()) {
            const std::size_t begin = at_;
            const char c = text_[at_];
            if (c == '\n' || c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v') {
                line_start = line_start || c == '\n';
                ++at_;
            } else if (!skip_continuation() && !skip_comment()) {
                const TokenKind kind = c == '#' && line_start && directives_ ? directive() : plain_token();
                found.push_back({kind, text_.substr(begin, at_ - begin), line_});
                line_start = false;
            }
            line_ += static_cast<int>(std::count(text_.begin() + begin, text_.begin() + at_, '\n'));
        }
        return found;
    }

private:
    [[nodiscard]] bool sees(std::string_view prefix) const { return text_.substr(at_).starts_with(prefix); }
    [[nodiscard]] bool in_line() const { return at_ < text_.size() && text_[at_] != '\n'; }

    bool skip(std::string_view prefix) {
        const bool seen = sees(prefix);
        at_ += seen ? prefix.size() : 0;
        return seen;
    }
    void skip_past(std::string_view end) {
        const std::size_t found = text_.find(end, at_);
        at_ = found == std::string_view::npos ? text_.size() : found + end.size();
    }
    bool skip_continuation() { return skip("\\\n") || skip("\\\r\n"); }

    bool skip_comment() {
        if (skip("/*")) {
            skip_past("*/");
            return true;
        }
        if (!skip("//")) {
            return false;
        }
        while (in_line()) {
            at_ += skip_continuation() ? 0 : 1;
        }
        return true;
    }

    /// An unclosed literal ends with its line, as the apostrophe in "#error don't" must.
    void skip_quoted() {
        const char quote = text_[at_++];
        while (in_line() && text_[at_] != quote) {
            if (!skip_continuation()) {
                at_ = std::min(text_.size(), at_ + (text_[at_] == '\\' ? 2 : 1));
            }
        }
        at_ += in_line() ? 1 : 0;
    }

    TokenKind directive() {
        while (in_line()) {
            if (text_[at_] == '"') {
                skip_quoted();
            } else if (!skip_continuation() && !skip_comment()) {
                ++at_;
            }
        }
        return TokenKind::directive;
    }

    TokenKind plain_token() {
        const char c = text_[at_];
        if (c == '"' || c == '\'') {
            skip_quoted();
            return TokenKind::literal;
        }
        if (skip("R\"")) {
            constexpr std::size_t longest_delimiter = 16;
            const std::string_view rest = text_.substr(at_, longest_delimiter + 1);
            skip_past(")" + std::string(rest.substr(0, rest.find('('))) + "\"");
            return TokenKind::literal;
        }
        if (is_digit(c) || (c == '.' && at_ + 1 < text_.size() && is_digit(text_[at_ + 1]))) {
            for (++at_; at_ < text_.size() && continues_number(); ++at_) {
            }
            return TokenKind::number;
        }
        if (is_word(c)) {
            for (; at_ < text_.size() && is_word(text_[at_]); ++at_) {
            }
            return TokenKind::identifier;
        }
        at_ += skip("::") || skip("->") || skip("<<<") ? 0 : 1;
        return TokenKind::punctuation;
    }

    [[nodiscard]] bool continues_number() const {
        const char c = text_[at_];
        const bool exponent_sign =
            (c == '+' || c == '-') && std::string_view("eEpP").find(text_[at_ - 1]) != std::string_view::npos;
        const bool separator = c == '\'' && at_ + 1 < text_.size() && is_word(text_[at_ + 1]);
        return is_word(c) || c == '.' || exponent_sign || separator;
    }

    std::string_view text_;
    std::size_t at_ = 0;
    int line_;
    bool directives_;
};

} // namespace

std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

std::string blanked(std::string_view text) {
    std::string spaces(text);
    std::replace_if(
        spaces.begin(), spaces.end(), [](char c) { return c != '\n'; }, ' ');
    return spaces;
}

std::string_view text_between(const Token& first, const Token& last) {
    return {first.text.begin(), last.text.end()};
}

std::vector<Token> tokenize(std::string_view text) {
    return Lexer(without_byte_order_mark(text), 1, true).tokens();
}

std::vector<Token> directive_tokens(const Token& directive) {
    return Lexer(directive.text.substr(1), directive.line, false).tokens();
}

std::size_t matching_bracket(const std::vector<Token>& tokens, std::size_t open) {
    const std::string_view opener = tokens[open].text;
    const std::string_view closer = opener == "(" ? ")" : opener == "[" ? "]" : "}";
    std::size_t depth = 0;
    for (std::size_t index = open; index < tokens.size(); ++index) {
        if (tokens[index].is(opener)) {
            ++depth;
        } else if (tokens[index].is(closer) && --depth == 0) {
            return index;
        }
    }
    return tokens.size();
}

} // namespace lathe
