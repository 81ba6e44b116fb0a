// C-family text as a flat list of words, with the brackets paired: what the guesses are read from.
#pragma once

#include <lathe/base/text.hpp>
#include <lathe/source/token.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace lathe::guessing {

/// Words [begin, end).
struct Phrase {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] bool empty() const { return begin >= end; }
    [[nodiscard]] bool holds(std::size_t index) const { return begin <= index && index < end; }
};

class Words {
public:
    explicit Words(std::vector<std::string> words = {});
    /// Joins operators of several characters, such as "<=", and leaves directives out.
    [[nodiscard]] static Words from(const std::vector<Token>& tokens);

    [[nodiscard]] std::size_t size() const { return words_.size(); }
    [[nodiscard]] const std::vector<std::string>& all() const { return words_; }
    /// Empty outside the text, so that callers may look around freely, before the start too.
    [[nodiscard]] const std::string& operator[](std::size_t index) const;
    [[nodiscard]] bool is(std::size_t index, std::initializer_list<std::string_view> any) const {
        return std::ranges::find(any, (*this)[index]) != any.end();
    }
    [[nodiscard]] bool is_name(std::size_t index) const;

    /// The other bracket of a pair. Any other word, and a bracket that has none, is its own partner.
    [[nodiscard]] std::size_t partner(std::size_t index) const { return index < size() ? partners_[index] : index; }
    /// What stands between the bracket at `open` and its partner.
    [[nodiscard]] Phrase inside(std::size_t open) const { return {open + 1, std::max(open + 1, partner(open))}; }
    /// The first of `stops` from `begin` on that is outside brackets, or else the bracket that closes around `begin`.
    [[nodiscard]] std::size_t forward_to(std::size_t begin, std::initializer_list<std::string_view> stops) const;
    /// The same backwards from before `end`. Gives the index after the word that stopped it.
    [[nodiscard]] std::size_t back_to(std::size_t end, std::initializer_list<std::string_view> stops) const;
    /// At each `separator` outside brackets.
    [[nodiscard]] std::vector<Phrase> split(Phrase phrase, std::string_view separator) const;
    [[nodiscard]] std::vector<std::string> slice(Phrase phrase) const;
    /// With single spaces between them.
    [[nodiscard]] std::string text(Phrase phrase) const;

private:
    std::vector<std::string> words_;
    std::vector<std::size_t> partners_;
};

[[nodiscard]] bool contains_any(std::string_view text, std::initializer_list<std::string_view> parts);

} // namespace lathe::guessing
