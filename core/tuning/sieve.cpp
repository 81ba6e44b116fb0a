#include "sieve.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lathe::tuning {
using expr::Expression;
using expr::Node;
using expr::Operator;
namespace {

/// Stands for whatever doubles cannot say exactly as Python would: a string, a huge integer, an error. It spreads
/// through the arithmetic, and a restriction that ends in it is left to the full evaluator.
constexpr double unknown = std::numeric_limits<double>::quiet_NaN();
/// How many values could be tried in the time that the full evaluator takes, and in that of an exception.
constexpr std::uint64_t full_evaluation_steps = 30;
constexpr std::uint64_t error_steps = 300;
constexpr std::size_t most_table_entries = std::size_t{1} << 22U;

double exact(double value) {
    return std::abs(value) < 0x1p53 ? value : unknown;
}

double arithmetic(Operator op, double a, double b) {
    switch (op) {
    case Operator::add:
        return exact(a + b);
    case Operator::subtract:
        return exact(a - b);
    case Operator::multiply:
        return exact(a * b);
    case Operator::divide:
        return exact(a / b);
    default:
        break;
    }
    if (std::isnan(a) || std::isnan(b) || b == 0) {
        return unknown;
    }
    // fmod is slow, and the operands are nearly always natural numbers.
    const auto dividend = static_cast<std::int64_t>(a);
    const auto divisor = static_cast<std::int64_t>(b);
    if (a >= 0 && b > 0 && static_cast<double>(dividend) == a && static_cast<double>(divisor) == b) {
        const std::int64_t result = op == Operator::modulo ? dividend % divisor : dividend / divisor;
        return static_cast<double>(result);
    }
    return exact(op == Operator::modulo ? expr::floored_modulo(a, b) : expr::floored_quotient(a, b));
}

bool compare(Operator op, double a, double b) {
    switch (op) {
    case Operator::less:
        return a < b;
    case Operator::less_equal:
        return a <= b;
    case Operator::greater:
        return a > b;
    case Operator::greater_equal:
        return a >= b;
    default:
        return (a == b) == (op == Operator::equal);
    }
}

} // namespace

Sieve::Sieve(const Restrictions& restrictions, const std::vector<std::size_t>& which, std::vector<std::size_t> order)
    : restrictions_(&restrictions), order_(std::move(order)), levels_(std::max<std::size_t>(order_.size(), 1)) {
    constant(unknown); // Register 0.
    for (const std::size_t index : which) {
        const Expression& whole = restrictions.expressions()[index];
        const std::size_t result = compile(whole, whole.root());
        levels_[level_of(restrictions.reads(whole, whole.root()))].tests.emplace_back(index, result);
    }
}

std::size_t Sieve::level_of(const std::vector<std::size_t>& parameters) const {
    std::size_t level = 0;
    for (const std::size_t parameter : parameters) {
        level = std::max<std::size_t>(level, std::ranges::find(order_, parameter) - order_.begin());
    }
    return level;
}

std::size_t Sieve::constant(double value) {
    initial_.push_back(value);
    register_levels_.push_back(0);
    return initial_.size() - 1;
}

std::size_t Sieve::emit(Instruction instruction, std::size_t level) {
    instruction.result = constant(unknown);
    register_levels_.back() = level;
    levels_[level].instructions.push_back(instruction);
    return instruction.result;
}

std::size_t Sieve::combine(Code code, Operator op, std::size_t a, std::size_t b, std::size_t c) {
    return emit({code, op, a, b, c}, std::max({register_levels_[a], register_levels_[b], register_levels_[c]}));
}

std::size_t Sieve::compile(const Expression& whole, const Node& part) {
    if (const auto found = named_.find(part.name); part.kind == Node::Kind::name && found != named_.end()) {
        return found->second;
    }
    const std::vector<std::size_t> reads = restrictions_->reads(whole, part);
    Point point(restrictions_->parameters().size());
    const auto value = [&] {
        try {
            return exact(restrictions_->evaluate(whole, part, point).number());
        } catch (const Error&) {
            return unknown;
        }
    };
    std::size_t result = 0;
    if (reads.empty()) {
        result = constant(value());
    } else if (reads.size() > 1) {
        result = compile_operation(whole, part);
    } else if (const std::size_t count = restrictions_->parameters()[reads[0]].values.size();
               tables_.size() + count <= most_table_entries) {
        // Whatever depends on one parameter alone is looked up, so it may use strings, lists and any function.
        result = emit({.a = tables_.size(), .b = reads[0]}, level_of(reads));
        for (; point[reads[0]] < count; ++point[reads[0]]) {
            tables_.push_back(value());
        }
    }
    if (part.kind == Node::Kind::name) {
        named_[part.name] = result;
    }
    return result;
}

std::size_t Sieve::compile_operation(const Expression& whole, const Node& part) {
    const auto operand = [&](std::size_t index) { return compile(whole, part.children[index]); };
    const auto select = [&](std::size_t condition, std::size_t yes, std::size_t no) {
        return combine(Code::select, {}, condition, yes, no);
    };
    const std::size_t count = part.children.size();
    switch (part.kind) {
    case Node::Kind::name:
        return compile(*restrictions_->formula(part.name), restrictions_->formula(part.name)->root());
    case Node::Kind::binary:
        return part.op <= Operator::modulo ? combine(Code::arithmetic, part.op, operand(0), operand(1)) : 0;
    case Node::Kind::unary:
        return part.op == Operator::logical_not ? select(operand(0), constant(0), constant(1))
               : part.op == Operator::negate    ? combine(Code::arithmetic, Operator::subtract, constant(0), operand(0))
                                                : 0;
    case Node::Kind::conditional:
        return select(operand(1), operand(0), operand(2));
    case Node::Kind::logical_and:
    case Node::Kind::logical_or: {
        std::size_t result = operand(0);
        for (std::size_t index = 1; index < count; ++index) {
            result = part.kind == Node::Kind::logical_and ? select(result, operand(index), result)
                                                          : select(result, result, operand(index));
        }
        return result;
    }
    case Node::Kind::comparison: {
        std::size_t result = 0;
        std::size_t left = operand(0);
        for (std::size_t index = 1; index < count; ++index) {
            const Operator op = part.comparisons[index - 1];
            const std::size_t right = operand(index);
            const std::size_t link = op <= Operator::not_equal ? combine(Code::comparison, op, left, right) : 0;
            result = index == 1 ? link : select(result, link, result);
            left = right;
        }
        return result;
    }
    default:
        break;
    }
    if (part.kind != Node::Kind::call || (part.name != "min" && part.name != "max") || count < 2 ||
        !part.keywords.empty()) {
        return 0;
    }
    std::size_t result = operand(0);
    for (std::size_t index = 1; index < count; ++index) {
        result = combine(part.name == "min" ? Code::least : Code::greatest, {}, result, operand(index));
    }
    return result;
}

bool Sieve::holds_in_full(std::size_t restriction, const Point& point, Scratch& scratch) const {
    const Expression& whole = restrictions_->expressions()[restriction];
    scratch.steps += full_evaluation_steps;
    try {
        return restrictions_->evaluate(whole, whole.root(), point).truth();
    } catch (const Error& error) {
        scratch.steps += error_steps;
        scratch.first_error = scratch.first_error.empty() ? error.what() : scratch.first_error;
        return false;
    }
}

bool Sieve::admits(std::size_t level, const Point& point, Scratch& scratch) const {
    double* const registers = scratch.registers.data();
    scratch.steps += 1 + levels_[level].instructions.size() / 16;
    for (const Instruction& step : levels_[level].instructions) {
        double& result = registers[step.result];
        if (step.code == Code::table) {
            result = tables_[step.a + point[step.b]];
            continue;
        }
        const double a = registers[step.a];
        const double b = registers[step.b];
        if (step.code == Code::arithmetic) {
            result = arithmetic(step.op, a, b);
        } else if (step.code == Code::select) {
            result = std::isnan(a) ? unknown : a != 0 ? b : registers[step.c];
        } else if (std::isunordered(a, b)) {
            result = unknown;
        } else if (step.code == Code::comparison) {
            result = compare(step.op, a, b) ? 1 : 0;
        } else {
            result = step.code == Code::least ? std::min(a, b) : std::max(a, b);
        }
    }
    return std::ranges::all_of(levels_[level].tests, [&](const auto& test) {
        const double value = registers[test.second];
        return std::isnan(value) ? holds_in_full(test.first, point, scratch) : value != 0;
    });
}

} // namespace lathe::tuning
