// Evaluates an Expression's tree.
#include "expression.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

namespace lathe::expr {
namespace {

using Kind = Node::Kind;

std::size_t column_of(std::string_view text, std::size_t offset) {
    return 1 + std::ranges::count_if(text.substr(0, offset), starts_character);
}

/// The text around `offset`, on one line.
std::string excerpt(std::string_view text, std::size_t offset) {
    constexpr std::size_t reach = 60;
    std::size_t begin = offset > reach ? offset - reach : 0;
    std::size_t end = std::min(text.size(), offset + reach);
    for (; begin > 0 && !starts_character(text[begin]); --begin) {
    }
    for (; end < text.size() && !starts_character(text[end]); ++end) {
    }
    std::string part(text.substr(begin, end - begin));
    std::ranges::replace_if(
        part, [](unsigned char c) { return c < ' '; }, ' ');
    return (begin > 0 ? "..." : "") + part + (end < text.size() ? "..." : "");
}

std::optional<Value> mathematical_constant(std::string_view name) {
    if (name == "pi" || name == "math.pi" || name == "np.pi") {
        return Value(std::numbers::pi);
    }
    if (name == "inf" || name == "math.inf" || name == "np.inf") {
        return Value(std::numeric_limits<double>::infinity());
    }
    return name == "nan" ? std::optional(Value(std::numeric_limits<double>::quiet_NaN())) : std::nullopt;
}

class Evaluator {
public:
    Evaluator(const Expression& expression, std::span<const Value> values, const Scope* scope)
        : expression_(expression), values_(values), scope_(scope) {}

    Value value(const Node& node) {
        const std::vector<Node>& children = node.children;
        switch (node.kind) {
        case Kind::name:
            return node.slot < values_.size() ? values_[node.slot] : looked_up(node);
        case Kind::variable:
            return variables_.at(node.slot);
        case Kind::unary: {
            const Value operand = value(children[0]);
            return at(node, [&] { return operate(node.op, operand); });
        }
        case Kind::binary: {
            const Value left = visited(children[0]);
            const Value right = visited(children[1]);
            return charged(node, at(node, [&] { return operate(node.op, left, right); }));
        }
        case Kind::comparison:
            return Value(chain_holds(node));
        case Kind::logical_and:
        case Kind::logical_or:
            return first_that_is(node.kind == Kind::logical_or, children);
        case Kind::conditional:
            return value(children[value(children[1]).truth() ? 0 : 2]);
        case Kind::index: {
            const Value sequence = value(children[0]);
            const Value index = value(children[1]);
            return at(node, [&] { return element_at(sequence, index); });
        }
        case Kind::call:
            return called(node);
        case Kind::list:
        case Kind::comprehension:
            return listed(node);
        default:
            return node.constant;
        }
    }

private:
    /// Runs an operation on values that are already known, and adds the node's place to its error.
    template <typename Operation>
    auto at(const Node& node, const Operation& operation) const -> decltype(operation()) {
        try {
            return operation();
        } catch (const Error& error) {
            expression_.fail(node, error.what());
        }
    }

    void spend(const Node& node, std::size_t steps) {
        steps_ += steps;
        if (steps_ > max_evaluation_steps) {
            expression_.fail(node, "this takes more than " + format_count(max_evaluation_steps, "step"));
        }
    }
    Value charged(const Node& node, Value result) {
        spend(node, result.is_number() ? 1 : result.weight());
        return result;
    }
    /// For an operand whose every element may be read.
    Value visited(const Node& node) { return charged(node, value(node)); }

    [[nodiscard]] Value looked_up(const Node& node) const {
        std::optional<Value> found = scope_ != nullptr ? scope_->find(node.name) : std::nullopt;
        if (!found) {
            found = mathematical_constant(node.name);
        }
        if (!found) {
            expression_.fail(
                node, fmt::format("unknown name '{}'{}", node.name, scope_ != nullptr ? scope_->hint(node.name) : ""));
        }
        return *found;
    }

    bool chain_holds(const Node& node) {
        Value left = visited(node.children[0]);
        for (std::size_t link = 0; link < node.comparisons.size(); ++link) {
            Value right = visited(node.children[link + 1]);
            if (!at(node, [&] { return holds(node.comparisons[link], left, right); })) {
                return false;
            }
            left = std::move(right);
        }
        return true;
    }

    /// The first operand with that truth, or else the last.
    Value first_that_is(bool truth, std::span<const Node> operands) {
        for (const Node& operand : operands.first(operands.size() - 1)) {
            spend(operand, 1);
            if (Value result = value(operand); result.truth() == truth) {
                return result;
            }
        }
        return value(operands.back());
    }

    void require_callable(const Node& node) const {
        const Function* function = node.function;
        if (function == nullptr) {
            expression_.fail(
                node, fmt::format("unknown function '{}'{}", node.name, suggestion_from_names(node.name, functions())));
        }
        if (!node.keywords.empty()) {
            expression_.fail(node, fmt::format("{}() has no argument named '{}'", node.name, node.keywords[0]));
        }
        const std::size_t count = node.children.size();
        const std::size_t nearest = std::clamp(count, function->least_arguments, function->most_arguments);
        if (count != nearest) {
            const bool exact = function->least_arguments == function->most_arguments;
            const char* bound = exact ? "" : count < nearest ? "at least " : "at most ";
            expression_.fail(node, fmt::format("{}() takes {}{}, not {}", node.name, bound,
                                               format_count(nearest, "argument"), count));
        }
    }

    Value called(const Node& node) {
        require_callable(node);
        const std::size_t count = node.children.size();
        std::array<Value, 3> few;
        std::vector<Value> many(count > few.size() ? count : 0);
        const std::span<Value> arguments(many.empty() ? few.data() : many.data(), count);
        for (std::size_t index = 0; index < count; ++index) {
            arguments[index] = visited(node.children[index]);
        }
        if (scope_ != nullptr && count == 1 && node.children[0].kind == Kind::name && !arguments[0].is_list() &&
            (node.name == "min" || node.name == "max")) {
            arguments[0] = charged(node, scope_->find(node.children[0].name + ".values").value_or(arguments[0]));
        }
        return charged(node, at(node, [&] { return node.function->call(arguments); }));
    }

    Value listed(const Node& node) {
        std::vector<Value> items;
        if (node.kind == Kind::comprehension) {
            collect(node, 1, items);
        } else {
            spend(node, node.children.size());
            for (const Node& child : node.children) {
                items.push_back(value(child));
            }
        }
        return at(node, [&] { return Value(std::move(items)); });
    }

    /// Runs a comprehension's clauses from the one at `index` on.
    void collect(const Node& node, std::size_t index, std::vector<Value>& items) {
        if (index == node.children.size()) {
            at(node, [&] { require_list_size(static_cast<double>(items.size() + 1)); });
            items.push_back(value(node.children[0]));
            return;
        }
        const Node& clause = node.children[index];
        const Value operand = value(clause.children[0]);
        if (clause.kind == Kind::filter) {
            if (operand.truth()) {
                collect(node, index + 1, items);
            }
            return;
        }
        spend(clause, at(clause, [&] { return operand.list().size(); }));
        for (const Value& element : operand.list()) {
            variables_.push_back(element);
            collect(node, index + 1, items);
            variables_.pop_back();
        }
    }

    const Expression& expression_;
    std::span<const Value> values_;
    const Scope* scope_;
    std::vector<Value> variables_;
    std::size_t steps_ = 0;
};

} // namespace

ExpressionError::ExpressionError(std::string_view text, std::size_t offset, std::string_view cause)
    : Error(ErrorCategory::input,
            fmt::format("at column {} of \"{}\": {}", column_of(text, offset), excerpt(text, offset), cause)),
      column_(column_of(text, offset)) {}

Value Expression::evaluate(std::span<const Value> values) const {
    return Evaluator(*this, values, nullptr).value(root_);
}

Value Expression::evaluate(const Node& part, const Scope& scope) const {
    return Evaluator(*this, {}, &scope).value(part);
}

void Expression::fail(const Node& at, std::string_view cause) const {
    throw ExpressionError(text_, at.offset, cause);
}

} // namespace lathe::expr
