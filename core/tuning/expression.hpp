// Expressions in a subset of Python, with Python's meaning. Parsed once, and evaluated any number of times.
#pragma once

#include "functions.hpp"
#include "operators.hpp"

#include <lathe/base/error.hpp>

#include <optional>
#include <span>

namespace lathe::expr {

inline constexpr std::size_t max_expression_bytes = std::size_t{256} << 10U;
/// The most list elements that one evaluation may make or visit.
inline constexpr std::size_t max_evaluation_steps = std::size_t{16} << 20U;

/// what() is: at column 5 of "text": cause.
class ExpressionError : public Error {
public:
    /// `offset` counts bytes of `text`.
    ExpressionError(std::string_view text, std::size_t offset, std::string_view cause);
    /// In characters, from 1.
    [[nodiscard]] std::size_t column() const { return column_; }

private:
    std::size_t column_;
};

struct Node {
    enum class Kind : std::uint8_t {
        constant,
        name,          ///< `name`, dots included. `slot` is its place in Expression::names().
        variable,      ///< A comprehension's. `slot` counts the comprehensions that are open around its own.
        list,          ///< Also a tuple.
        unary,         ///< `op`.
        binary,        ///< `op`.
        comparison,    ///< A chain: `comparisons[i]` stands between children i and i + 1.
        logical_and,   ///< Two or more children.
        logical_or,    ///< Two or more children.
        conditional,   ///< The value, the condition, the other value.
        index,         ///< The list and the index.
        call,          ///< `name` without "math." or "np.". The last children are those that `keywords` names.
        comprehension, ///< The element, then a `loop` or a `filter` for each clause.
        loop,          ///< Sets the variable `name` to each element of its child.
        filter,
    };

    Kind kind = Kind::constant;
    Operator op = Operator::add;
    std::size_t offset = 0; ///< Where messages point.
    std::size_t height = 1;
    std::size_t slot = 0;
    Value constant;
    const Function* function = nullptr; ///< For a call of a built-in function.
    std::string name;
    std::vector<Node> children;
    std::vector<Operator> comparisons;
    std::vector<std::string> keywords;
};

/// Gives names their values, as they are needed.
class Scope {
public:
    virtual ~Scope() = default;
    /// Nothing for an unknown name. What this throws passes through the evaluation unchanged.
    [[nodiscard]] virtual std::optional<Value> find(const std::string& name) const = 0;
    /// What to add to "unknown name 'x'".
    [[nodiscard]] virtual std::string hint(const std::string& name) const = 0;
};

/// Every function throws ExpressionError. Any number of threads may evaluate one expression.
class Expression {
public:
    explicit Expression(std::string text);

    [[nodiscard]] const std::string& text() const { return text_; }
    [[nodiscard]] const Node& root() const { return root_; }
    /// The names that it reads, each once. `pi`, `inf` and `nan` are among them, so that a scope may replace them.
    [[nodiscard]] const std::vector<std::string>& names() const { return names_; }

    /// With one value for each of names(). Arithmetic and comparisons allocate nothing.
    [[nodiscard]] Value evaluate(std::span<const Value> values = {}) const;
    /// `min(p)` or `max(p)` of a name that holds no list asks the scope for "p.values", as tuning files expect.
    [[nodiscard]] Value evaluate(const Scope& scope) const { return evaluate(root_, scope); }
    /// For a part of this expression that is not inside a comprehension.
    [[nodiscard]] Value evaluate(const Node& part, const Scope& scope) const;

    [[noreturn]] void fail(const Node& at, std::string_view cause) const;

private:
    std::string text_;
    Node root_;
    std::vector<std::string> names_;
};

/// Whether expressions can use `text` as a plain name: an ASCII identifier that is not a keyword.
[[nodiscard]] bool is_name(std::string_view text);

} // namespace lathe::expr
