#include "declaration.hpp"

#include <algorithm>
#include <array>

namespace lathe {
namespace {

/// Words whose parentheses are not a function's parameters.
bool takes_operands(std::string_view word) {
    constexpr std::array words{"__attribute__", "__launch_bounds__", "__cluster_dims__", "__maxnreg__", "__align__",
                               "__declspec",    "alignas",           "decltype",         "noexcept",    "throw",
                               "requires",      "static_assert",     "sizeof",           "GROUP_SIZE"};
    return std::find(words.begin(), words.end(), word) != words.end();
}

class Splitter {
public:
    Splitter(const std::vector<Token>& tokens, std::size_t begin, std::size_t end)
        : tokens_(tokens), at_(begin), end_(end) {}

    std::vector<Declaration> run() {
        std::vector<Declaration> found;
        while (at_ < end_) {
            if (tokens_[at_].kind == TokenKind::directive || sees(0, ";")) {
                ++at_;
            } else if (sees(0, "}")) {
                blocks_.resize(blocks_.size() - (blocks_.empty() ? 0 : 1));
                ++at_;
            } else if (!enter_block()) {
                found.push_back(declaration());
            }
        }
        return found;
    }

private:
    struct Block {
        std::string scope;
        bool c_linkage = false;
    };

    [[nodiscard]] bool sees(std::size_t ahead, std::string_view text) const {
        return at_ + ahead < end_ && tokens_[at_ + ahead].is(text);
    }
    [[nodiscard]] Block current_block() const { return blocks_.empty() ? Block{} : blocks_.back(); }

    bool enter_block() {
        Block block = current_block();
        std::size_t ahead = sees(0, "inline") ? 1 : 0;
        if (sees(0, "extern") && (sees(1, "\"C\"") || sees(1, "\"C++\""))) {
            block.c_linkage = sees(1, "\"C\"");
            ahead = 2;
        } else if (sees(ahead, "namespace")) {
            std::string name;
            for (++ahead;
                 at_ + ahead < end_ && (tokens_[at_ + ahead].kind == TokenKind::identifier || sees(ahead, "::"));) {
                name += tokens_[at_ + ahead++].text;
            }
            block.scope += name.empty() ? "" : name + "::";
        } else {
            return false;
        }
        constexpr std::size_t deepest = 256;
        if (!sees(ahead, "{") || blocks_.size() > deepest) {
            return false;
        }
        at_ += ahead + 1;
        blocks_.push_back(std::move(block));
        return true;
    }

    /// Moves past the bracket that closes the one at the cursor. Each branch of an #if starts at the same depth,
    /// since branches often hold two heads for one body.
    void skip_brackets() {
        std::vector<int> depth_at_if;
        int depth = 0;
        do {
            const Token& token = tokens_[at_++];
            if (token.kind == TokenKind::punctuation) {
                depth += token.is("(") || token.is("[") || token.is("{") ? 1 : 0;
                depth -= token.is(")") || token.is("]") || token.is("}") ? 1 : 0;
            } else if (token.kind == TokenKind::directive) {
                const std::vector<Token> words = directive_tokens(token);
                const std::string_view word = words.empty() ? "" : words[0].text;
                if (word.starts_with("if")) {
                    depth_at_if.push_back(depth);
                } else if (word.starts_with("el") && depth_at_if.empty()) {
                    return; // The #if opened before this declaration: the other branch starts its own.
                } else if (word.starts_with("el")) {
                    depth = depth_at_if.back();
                } else if (word == "endif" && !depth_at_if.empty()) {
                    depth_at_if.pop_back();
                }
            }
        } while (depth > 0 && at_ < end_);
    }

    /// The function's name, if the "(" at the cursor opens parameters.
    [[nodiscard]] std::string name_before_parenthesis(std::size_t head) const {
        std::size_t index = at_;
        for (int depth = 0; index > head && (depth > 0 || (index == at_ && tokens_[index - 1].is(">")));) {
            --index;
            depth += tokens_[index].is(">") ? 1 : tokens_[index].is("<") ? -1 : 0;
        }
        const bool named = index > head && tokens_[index - 1].kind == TokenKind::identifier &&
                           !takes_operands(tokens_[index - 1].text) && !sees(1, "*");
        return named ? std::string(tokens_[index - 1].text) : "";
    }

    /// A macro that is used as a whole declaration has no semicolon: NAME(...) and then a new line.
    [[nodiscard]] bool ends_macro_use(const Declaration& found) const {
        const auto lower = [](char c) { return c >= 'a' && c <= 'z'; };
        return found.parameters == found.begin + 1 && std::none_of(found.name.begin(), found.name.end(), lower) &&
               at_ < end_ && tokens_[at_].line > tokens_[at_ - 1].line && !sees(0, "{") && !sees(0, "void");
    }

    Declaration declaration() {
        const Block block = current_block();
        Declaration found{.begin = at_, .scope = block.scope, .c_linkage = block.c_linkage || sees(1, "\"C\"")};
        while (sees(0, "template") && sees(1, "<")) {
            static_cast<void>(split_list(tokens_, at_ + 1, &at_));
            at_ = std::min(at_ + 1, end_);
        }
        found.head = at_;
        bool named = false; // Whether later parentheses can no longer be the parameters.
        bool is_operator = false;
        while (at_ < end_ && !sees(0, "}")) {
            const Token& token = tokens_[at_];
            if (token.is("(")) {
                const std::string name = is_operator ? "operator" : name_before_parenthesis(found.head);
                if (!named && !name.empty()) {
                    found.name = name;
                    found.parameters = at_;
                }
                skip_brackets();
                if (ends_macro_use(found)) {
                    break;
                }
            } else if (token.is("{")) {
                const Token& before = tokens_[at_ - (at_ > found.begin ? 1 : 0)];
                const bool initialiser = named && (!found.parameters || before.kind == TokenKind::identifier);
                found.body = initialiser ? found.body : at_;
                skip_brackets();
                if (found.parameters && !initialiser) {
                    break;
                }
            } else if (token.is("[")) {
                skip_brackets();
            } else if (++at_; token.is(";")) {
                break;
            } else {
                is_operator = is_operator || token.is("operator");
                named = named || (token.is("=") && !is_operator) || (token.is(":") && found.parameters);
            }
        }
        found.end = at_ = std::max(at_, found.begin + 1);
        return found;
    }

    const std::vector<Token>& tokens_;
    std::size_t at_;
    std::size_t end_;
    std::vector<Block> blocks_;
};

} // namespace

std::vector<Declaration> split_declarations(const std::vector<Token>& tokens, std::size_t begin, std::size_t end) {
    return Splitter(tokens, begin, end).run();
}

std::vector<std::pair<std::size_t, std::size_t>> split_list(const std::vector<Token>& tokens, std::size_t open,
                                                            std::size_t* close) {
    std::vector<std::pair<std::size_t, std::size_t>> items;
    const bool angled = tokens[open].is("<");
    std::size_t first = open + 1;
    std::size_t index = first;
    int round = 0;
    int angle = 0;
    for (; index < tokens.size() && !tokens[index].is(";"); ++index) {
        const Token& token = tokens[index];
        if (round == 0 && (angled ? angle == 0 && token.is(">") : token.is(")"))) {
            break;
        }
        round += token.is("(") || token.is("[") || token.is("{") ? 1 : 0;
        round -= token.is(")") || token.is("]") || token.is("}") ? 1 : 0;
        angle += round != 0 ? 0 : token.is("<") ? 1 : token.is(">") && angle > 0 ? -1 : 0;
        if (round == 0 && angle == 0 && token.is(",")) {
            items.emplace_back(first, index);
            first = index + 1;
        }
    }
    if (index > first) {
        items.emplace_back(first, index);
    }
    if (close != nullptr) {
        *close = index;
    }
    return items;
}

} // namespace lathe
