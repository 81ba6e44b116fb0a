// Python's operators on values. Integers have 64 bits, and leaving that range is an error.
#pragma once

#include "value.hpp"

namespace lathe::expr {

enum class Operator : std::uint8_t {
    add,
    subtract,
    multiply,
    divide,
    floor_divide,
    modulo,
    power,
    matrix_multiply,
    shift_left,
    shift_right,
    bit_and,
    bit_or,
    bit_xor,
    less,
    less_equal,
    greater,
    greater_equal,
    equal,
    not_equal,
    in,
    not_in,
    negate,
    plus,
    invert,
    logical_not,
};

/// "//", "not in".
[[nodiscard]] std::string_view to_string(Operator op);

// These throw an input Error that names the cause.
[[nodiscard]] Value operate(Operator op, const Value& operand);
[[nodiscard]] Value operate(Operator op, const Value& left, const Value& right);
/// For the operators from `less` to `not_in`.
[[nodiscard]] bool holds(Operator op, const Value& left, const Value& right);
/// `sequence[index]`, counting a negative index from the end.
[[nodiscard]] Value element_at(const Value& sequence, const Value& index);

/// Python's % on floats: the result has the divisor's sign.
[[nodiscard]] double floored_modulo(double dividend, double divisor);
/// Python's // on floats, which agrees with floored_modulo where floor(a / b) would not.
[[nodiscard]] double floored_quotient(double dividend, double divisor);

} // namespace lathe::expr
