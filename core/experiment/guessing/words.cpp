#include "words.hpp"

#include <numeric>

namespace lathe::guessing {
namespace {

/// How far a search looks. It keeps the work on a generated, endless expression in proportion to its length.
constexpr std::size_t reach = 2048;

} // namespace

Words::Words(std::vector<std::string> words) : words_(std::move(words)), partners_(words_.size()) {
    std::iota(partners_.begin(), partners_.end(), std::size_t{0});
    std::vector<std::size_t> open;
    for (std::size_t index = 0; index < size(); ++index) {
        if (is(index, {"(", "[", "{"})) {
            open.push_back(index);
        } else if (is(index, {")", "]", "}"}) && !open.empty()) {
            std::swap(partners_[index], partners_[open.back()]);
            open.pop_back();
        }
    }
}

Words Words::from(const std::vector<Token>& tokens) {
    constexpr std::string_view operators[]{"<=", ">=", "==", "!=", "&&", "||", "<<", ">>", "++",  "--",
                                           "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="};
    std::vector<std::string> words;
    const char* previous_end = nullptr;
    for (const Token& token : tokens) {
        if (token.kind == TokenKind::punctuation && token.text.data() == previous_end &&
            std::ranges::count(operators, words.back() + std::string(token.text)) > 0) {
            words.back() += token.text;
        } else if (token.kind != TokenKind::directive) {
            words.emplace_back(token.text);
        }
        previous_end = token.kind == TokenKind::punctuation ? token.text.data() + token.text.size() : nullptr;
    }
    return Words(std::move(words));
}

const std::string& Words::operator[](std::size_t index) const {
    static const std::string nothing;
    return index < size() ? words_[index] : nothing;
}

bool Words::is_name(std::size_t index) const {
    const char first = (*this)[index][0];
    return first == '_' || first == '$' || (first >= 'a' && first <= 'z') || (first >= 'A' && first <= 'Z');
}

std::size_t Words::forward_to(std::size_t begin, std::initializer_list<std::string_view> stops) const {
    std::size_t at = begin;
    for (std::size_t steps = 0; at < size() && steps < reach && !is(at, stops) && partner(at) >= at; ++steps) {
        at = partner(at) + 1;
    }
    return at;
}

std::size_t Words::back_to(std::size_t end, std::initializer_list<std::string_view> stops) const {
    std::size_t at = end;
    for (std::size_t steps = 0; at > 0 && steps < reach && !is(at - 1, stops) && partner(at - 1) < at; ++steps) {
        at = partner(at - 1);
    }
    return at;
}

std::vector<Phrase> Words::split(Phrase phrase, std::string_view separator) const {
    std::vector<Phrase> parts;
    for (std::size_t begin = phrase.begin; begin <= phrase.end && !phrase.empty(); begin = parts.back().end + 1) {
        parts.push_back({begin, std::min(phrase.end, forward_to(begin, {separator}))});
    }
    return parts;
}

std::vector<std::string> Words::slice(Phrase phrase) const {
    std::vector<std::string> part;
    for (std::size_t index = phrase.begin; index < std::min(phrase.end, size()); ++index) {
        part.push_back(words_[index]);
    }
    return part;
}

std::string Words::text(Phrase phrase) const {
    std::string joined;
    for (const std::string& word : slice(phrase)) {
        joined += (joined.empty() ? "" : " ") + word;
    }
    return joined;
}

bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts) {
    return std::ranges::any_of(parts, [&](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

} // namespace lathe::guessing
