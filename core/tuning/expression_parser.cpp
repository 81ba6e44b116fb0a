// Builds an Expression's tree, by precedence climbing over Python's grammar.
#include "expression.hpp"
#include "expression_lexer.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace lathe::expr {
namespace {

using Kind = Node::Kind;

/// How tightly an operator binds.
enum Level : std::uint8_t {
    conditional,
    disjunction,
    conjunction,
    negation,
    comparison,
    bit_or,
    bit_xor,
    bit_and,
    shift,
    sum,
    product,
    sign,
    power
};

constexpr std::pair<Operator, Level> binary_operators[]{
    {Operator::bit_or, bit_or},        {Operator::bit_xor, bit_xor},   {Operator::bit_and, bit_and},
    {Operator::shift_left, shift},     {Operator::shift_right, shift}, {Operator::add, sum},
    {Operator::subtract, sum},         {Operator::multiply, product},  {Operator::divide, product},
    {Operator::floor_divide, product}, {Operator::modulo, product},    {Operator::matrix_multiply, product},
    {Operator::power, power},
};

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text), lexemes_(lex(text)) {}

    Node whole() {
        Node root = sequence(peek().offset, "", false);
        if (peek().kind != Lexeme::Kind::end) {
            fail(sees("=") ? "unexpected '='; write '==' to compare" : fmt::format("unexpected '{}'", peek().text));
        }
        return root;
    }

private:
    [[nodiscard]] const Lexeme& peek(std::size_t ahead = 0) const {
        return lexemes_[std::min(at_ + ahead, lexemes_.size() - 1)];
    }
    [[nodiscard]] bool sees(std::string_view symbol) const { return peek().text == symbol; }
    [[noreturn]] void fail(std::string_view cause) const { throw ExpressionError(text_, peek().offset, cause); }
    [[noreturn]] void fail_expecting(std::string_view what) const {
        fail(peek().kind == Lexeme::Kind::end ? fmt::format("expected {}, but the expression ends", what)
                                              : fmt::format("expected {}, but found '{}'", what, peek().text));
    }
    bool take(std::string_view symbol) {
        const bool seen = sees(symbol);
        at_ += seen ? 1 : 0;
        return seen;
    }
    void expect(std::string_view symbol) {
        if (!take(symbol)) {
            fail_expecting(fmt::format("'{}'", symbol));
        }
    }
    void require_depth(std::size_t depth) const {
        if (depth > max_depth) {
            fail(fmt::format("an expression may nest at most {} deep", max_depth));
        }
    }
    void adopt(Node& parent, Node child) const {
        parent.height = std::max(parent.height, child.height + 1);
        require_depth(parent.height);
        parent.children.push_back(std::move(child));
    }
    /// Makes `node` the first child of a new node that takes its place.
    void wrap(Node& node, Kind kind) const {
        Node parent{.kind = kind, .offset = peek().offset};
        adopt(parent, std::move(node));
        node = std::move(parent);
    }

    Node expression(int least = conditional) {
        require_depth(++depth_);
        Node node = prefixed(least);
        while (extend(node, least)) {
        }
        --depth_;
        return node;
    }

    Node prefixed(int least) {
        for (const Operator op : {Operator::logical_not, Operator::negate, Operator::plus, Operator::invert}) {
            const Level level = op == Operator::logical_not ? negation : sign;
            if (least <= level && sees(to_string(op))) {
                Node node{.kind = Kind::unary, .op = op, .offset = lexemes_[at_++].offset};
                adopt(node, expression(level));
                return node;
            }
        }
        Node node = atom();
        while (sees("[")) {
            wrap(node, Kind::index);
            ++at_;
            adopt(node, expression());
            expect("]");
        }
        return node;
    }

    [[nodiscard]] std::optional<Operator> next_comparison() const {
        if (sees("not") && peek(1).text == "in") {
            return Operator::not_in;
        }
        for (auto op = static_cast<int>(Operator::less); op <= static_cast<int>(Operator::in); ++op) {
            if (sees(to_string(static_cast<Operator>(op)))) {
                return static_cast<Operator>(op);
            }
        }
        return std::nullopt;
    }

    /// Takes one operator that binds at `least` or tighter, with its right side. False when none follows.
    bool extend(Node& node, int least) {
        for (const auto& [op, level] : binary_operators) {
            if (level >= least && sees(to_string(op))) {
                wrap(node, Kind::binary);
                node.op = op;
                ++at_;
                adopt(node, expression(level == power ? sign : level + 1));
                return true;
            }
        }
        if (least <= comparison && next_comparison()) {
            wrap(node, Kind::comparison);
            while (const std::optional<Operator> op = next_comparison()) {
                at_ += op == Operator::not_in ? 2 : 1;
                node.comparisons.push_back(*op);
                adopt(node, expression(comparison + 1));
            }
        } else if ((least <= conjunction && sees("and")) || (least <= disjunction && sees("or"))) {
            const std::string_view word = peek().text;
            wrap(node, word == "and" ? Kind::logical_and : Kind::logical_or);
            while (take(word)) {
                adopt(node, expression(word == "and" ? negation : conjunction));
            }
        } else if (least == conditional && sees("if")) {
            wrap(node, Kind::conditional);
            ++at_;
            adopt(node, expression(disjunction));
            expect("else");
            adopt(node, expression());
        } else {
            return false;
        }
        return true;
    }

    Node atom() {
        const Lexeme& first = peek();
        if (first.kind == Lexeme::Kind::constant) {
            ++at_;
            return {.offset = first.offset, .constant = first.constant};
        }
        if (first.kind == Lexeme::Kind::name) {
            ++at_;
            Node node{.kind = Kind::name, .offset = first.offset, .name = std::string(first.text)};
            if (take("(")) {
                call(node);
            }
            return node;
        }
        if (!take("(") && !take("[")) {
            fail_expecting("a value");
        }
        const std::string_view closer = first.text == "(" ? ")" : "]";
        Node node = sees(closer) ? Node{.kind = Kind::list, .offset = first.offset}
                                 : sequence(first.offset, closer, closer == "]");
        expect(closer);
        return node;
    }

    /// One expression, a comprehension, or several expressions with commas between them.
    Node sequence(std::size_t offset, std::string_view closer, bool always_list) {
        Node node = expression();
        if (sees("for")) {
            comprehension(node);
        } else if (always_list || sees(",")) {
            wrap(node, Kind::list);
            node.offset = offset;
            while (take(",") && !sees(closer)) {
                adopt(node, expression());
            }
        }
        return node;
    }

    void comprehension(Node& element) {
        wrap(element, Kind::comprehension);
        while (sees("for") || sees("if")) {
            Node clause{.kind = sees("for") ? Kind::loop : Kind::filter, .offset = peek().offset};
            ++at_;
            if (clause.kind == Kind::loop) {
                if (!is_name(peek().text)) {
                    fail_expecting("a name");
                }
                clause.name = lexemes_[at_++].text;
                expect("in");
            }
            adopt(clause, expression(disjunction));
            adopt(element, std::move(clause));
            // Each clause is evaluated inside the one before it.
            require_depth(++element.height);
        }
    }

    void call(Node& node) {
        node.kind = Kind::call;
        for (const std::string_view module : {"math.", "np.", "numpy."}) {
            node.name.erase(0, node.name.starts_with(module) ? module.size() : 0);
        }
        node.function = find_function(node.name);
        while (!sees(")")) {
            if (peek().kind == Lexeme::Kind::name && peek(1).text == "=") {
                if (std::ranges::find(node.keywords, peek().text) != node.keywords.end()) {
                    fail(fmt::format("'{}' is given twice", peek().text));
                }
                node.keywords.emplace_back(peek().text);
                at_ += 2;
            } else if (!node.keywords.empty()) {
                fail("an argument without a name cannot follow one with a name");
            }
            Node argument = expression();
            if (sees("for")) {
                comprehension(argument);
            }
            adopt(node, std::move(argument));
            if (!take(",")) {
                break;
            }
        }
        expect(")");
    }

    std::string_view text_;
    std::vector<Lexeme> lexemes_;
    std::size_t at_ = 0;
    std::size_t depth_ = 0;
};

/// Gives each name its slot. This follows parsing because a comprehension's element comes before its variables.
struct Binder {
    std::vector<std::string>& names;
    std::map<std::string_view, std::size_t> slots;
    std::vector<std::string_view> variables;

    void bind(Node& node) {
        if (node.kind == Kind::name) {
            bind_name(node);
        } else if (node.kind == Kind::comprehension) {
            const std::size_t outer = variables.size();
            for (Node& clause : std::span(node.children).subspan(1)) {
                bind(clause);
                if (clause.kind == Kind::loop) {
                    variables.emplace_back(clause.name);
                }
            }
            bind(node.children[0]);
            variables.resize(outer);
        } else {
            for (Node& child : node.children) {
                bind(child);
            }
        }
    }

    void bind_name(Node& node) {
        if (const auto found = std::find(variables.rbegin(), variables.rend(), node.name); found != variables.rend()) {
            node.kind = Kind::variable;
            node.slot = static_cast<std::size_t>(variables.rend() - found - 1);
            return;
        }
        node.slot = slots.emplace(node.name, names.size()).first->second;
        if (node.slot == names.size()) {
            names.push_back(node.name);
        }
    }
};

} // namespace

Expression::Expression(std::string text) : text_(std::move(text)) {
    if (text_.size() > max_expression_bytes) {
        throw ExpressionError(text_, 0,
                              fmt::format("an expression may be at most {} long", format_bytes(max_expression_bytes)));
    }
    root_ = Parser(text_).whole();
    Binder{names_}.bind(root_);
}

} // namespace lathe::expr
