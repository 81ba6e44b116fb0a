#include "operators.hpp"

#include <lathe/base/error.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <compare>
#include <limits>

namespace lathe::expr {
namespace {

[[noreturn]] void fail(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

[[noreturn]] void refuse(Operator op, const Value& left, const Value& right) {
    fail(fmt::format("'{}' does not take {} and {}", to_string(op), left.kind_name(), right.kind_name()));
}

void require_fit(bool overflowed) {
    if (overflowed) {
        fail("the result does not fit a 64-bit integer");
    }
}

void require_divisor(bool nonzero) {
    if (!nonzero) {
        fail("division by zero");
    }
}

std::int64_t integer_power(std::int64_t base, std::int64_t exponent) {
    std::int64_t result = 1;
    for (; exponent > 0; exponent /= 2) {
        require_fit(exponent % 2 == 1 && __builtin_mul_overflow(result, base, &result));
        require_fit(exponent > 1 && __builtin_mul_overflow(base, base, &base));
    }
    return result;
}

std::int64_t shifted(Operator op, std::int64_t value, std::int64_t count) {
    if (count < 0) {
        fail("a shift count cannot be negative");
    }
    const std::int64_t bits = std::min<std::int64_t>(count, 63);
    if (op == Operator::shift_right) {
        return value >> bits;
    }
    require_fit(value != 0 && (count > 63 || (value << bits) >> bits != value));
    return value << bits;
}

std::int64_t on_integers(Operator op, std::int64_t a, std::int64_t b) {
    std::int64_t result = 0;
    switch (op) {
    case Operator::add:
        require_fit(__builtin_add_overflow(a, b, &result));
        return result;
    case Operator::subtract:
        require_fit(__builtin_sub_overflow(a, b, &result));
        return result;
    case Operator::multiply:
        require_fit(__builtin_mul_overflow(a, b, &result));
        return result;
    case Operator::floor_divide:
        require_divisor(b != 0);
        require_fit(b == -1 && a == std::numeric_limits<std::int64_t>::min());
        return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
    case Operator::modulo:
        require_divisor(b != 0);
        result = b == -1 ? 0 : a % b;
        return result != 0 && (result < 0) != (b < 0) ? result + b : result;
    case Operator::power:
        return integer_power(a, b);
    case Operator::bit_and:
        return a & b;
    case Operator::bit_or:
        return a | b;
    case Operator::bit_xor:
        return a ^ b;
    default:
        return shifted(op, a, b);
    }
}

double on_floats(Operator op, double a, double b) {
    switch (op) {
    case Operator::add:
        return a + b;
    case Operator::subtract:
        return a - b;
    case Operator::multiply:
        return a * b;
    case Operator::power: {
        require_divisor(a != 0 || !(b < 0));
        const double result = std::pow(a, b);
        if (std::isfinite(a) && std::isfinite(b) && !std::isfinite(result)) {
            fail(std::isnan(result) ? "a negative number has no fractional power" : "the result does not fit a float");
        }
        return result;
    }
    default:
        require_divisor(b != 0);
        return op == Operator::divide ? a / b : op == Operator::modulo ? floored_modulo(a, b) : floored_quotient(a, b);
    }
}

template <typename Sequence>
Value repeated(const Sequence& sequence, std::int64_t times) {
    require_list_size(static_cast<double>(sequence.size()) * static_cast<double>(times));
    Sequence result;
    for (std::int64_t count = 0; count < times && !sequence.empty(); ++count) {
        result.insert(result.end(), sequence.begin(), sequence.end());
    }
    return Value(std::move(result));
}

Value on_sequences(Operator op, const Value& left, const Value& right) {
    if (op == Operator::add && left.is_string() && right.is_string()) {
        return Value(left.string() + right.string());
    }
    if (op == Operator::add && left.is_list() && right.is_list()) {
        std::vector<Value> items = left.list();
        items.insert(items.end(), right.list().begin(), right.list().end());
        return Value(std::move(items));
    }
    const Value& times = left.is_integer() ? left : right;
    const Value& sequence = left.is_integer() ? right : left;
    if (op != Operator::multiply || !times.is_integer() || !(sequence.is_list() || sequence.is_string())) {
        refuse(op, left, right);
    }
    return sequence.is_list() ? repeated(sequence.list(), times.integer())
                              : repeated(sequence.string(), times.integer());
}

std::partial_ordering order_numbers(const Value& a, const Value& b) {
    if (a.is_integer() && b.is_integer()) {
        return a.integer() <=> b.integer();
    }
    // A long double holds every 64-bit integer exactly, and Python compares exactly.
    const auto exact = [](const Value& value) {
        return value.is_integer() ? static_cast<long double>(value.integer()) : value.number();
    };
    return exact(a) <=> exact(b);
}

std::partial_ordering order(Operator op, const Value& a, const Value& b) {
    if (a.is_number() && b.is_number()) {
        return order_numbers(a, b);
    }
    if (a.is_string() && b.is_string()) {
        return a.string() <=> b.string();
    }
    if (!a.is_list() || !b.is_list()) {
        refuse(op, a, b);
    }
    const auto differ = std::mismatch(a.list().begin(), a.list().end(), b.list().begin(), b.list().end());
    if (differ.first == a.list().end() || differ.second == b.list().end()) {
        return a.list().size() <=> b.list().size();
    }
    return order(op, *differ.first, *differ.second);
}

bool contains(const Value& sequence, const Value& item) {
    if (sequence.is_string() && item.is_string()) {
        return sequence.string().find(item.string()) != std::string::npos;
    }
    return std::find(sequence.list().begin(), sequence.list().end(), item) != sequence.list().end();
}

} // namespace

std::string_view to_string(Operator op) {
    constexpr std::string_view names[]{"+", "-",  "*", "/",  "//", "%",  "**", "@",      "<<", ">>", "&", "|",  "^",
                                       "<", "<=", ">", ">=", "==", "!=", "in", "not in", "-",  "+",  "~", "not"};
    return names[static_cast<std::size_t>(op)];
}

bool operator==(const Value& a, const Value& b) {
    if (a.is_number() && b.is_number()) {
        return std::is_eq(order_numbers(a, b));
    }
    if (a.is_string() && b.is_string()) {
        return a.string() == b.string();
    }
    return a.is_list() && b.is_list() ? a.list() == b.list() : a.is_none() && b.is_none();
}

double floored_modulo(double dividend, double divisor) {
    const double rest = std::fmod(dividend, divisor);
    if (rest == 0) {
        return std::copysign(0.0, divisor);
    }
    return (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

double floored_quotient(double dividend, double divisor) {
    if (divisor == 0) {
        return dividend / divisor;
    }
    const double rest = std::fmod(dividend, divisor);
    const double quotient = std::round((dividend - rest) / divisor) - (rest != 0 && (rest < 0) != (divisor < 0));
    return quotient == 0 ? std::copysign(0.0, dividend / divisor) : quotient;
}

Value operate(Operator op, const Value& operand) {
    if (op == Operator::logical_not) {
        return Value(!operand.truth());
    }
    if (op == Operator::invert) {
        return Value(~operand.integer());
    }
    const int sign = op == Operator::negate ? -1 : 1;
    return operand.is_integer() ? Value(on_integers(Operator::multiply, sign, operand.integer()))
                                : Value(sign * operand.number());
}

Value operate(Operator op, const Value& left, const Value& right) {
    if (op == Operator::matrix_multiply) {
        refuse(op, left, right);
    }
    if (left.is_integer() && right.is_integer() && op != Operator::divide &&
        (op != Operator::power || right.integer() >= 0)) {
        const std::int64_t result = on_integers(op, left.integer(), right.integer());
        return op >= Operator::bit_and && left.is_bool() && right.is_bool() ? Value(result != 0) : Value(result);
    }
    if (!left.is_number() || !right.is_number()) {
        return on_sequences(op, left, right);
    }
    if (op > Operator::power) {
        refuse(op, left, right);
    }
    return Value(on_floats(op, left.number(), right.number()));
}

bool holds(Operator op, const Value& left, const Value& right) {
    switch (op) {
    case Operator::less:
        return std::is_lt(order(op, left, right));
    case Operator::less_equal:
        return std::is_lteq(order(op, left, right));
    case Operator::greater:
        return std::is_gt(order(op, left, right));
    case Operator::greater_equal:
        return std::is_gteq(order(op, left, right));
    case Operator::equal:
        return left == right;
    case Operator::not_equal:
        return left != right;
    default:
        return contains(right, left) == (op == Operator::in);
    }
}

Value element_at(const Value& sequence, const Value& index) {
    const auto size = static_cast<std::int64_t>(sequence.list().size());
    const std::int64_t at = index.integer();
    if (at < -size || at >= size) {
        fail(fmt::format("index {} is outside a list of {}", at, size));
    }
    return sequence.list()[static_cast<std::size_t>(at < 0 ? at + size : at)];
}

} // namespace lathe::expr
