// Restrictions as straight-line code over doubles, for parameters that are chosen one after another. Each part of an
// expression is computed once its last parameter is known, and not again for the parameters after it.
#pragma once

#include "restrictions.hpp"

namespace lathe::tuning {

class Sieve {
public:
    /// What one thread needs to use a sieve.
    struct Scratch {
        std::vector<double> registers;
        std::uint64_t steps = 0; ///< The work so far, in values tried.
        std::string first_error; ///< Of a restriction that had no value.
    };

    /// `which` are indices of restrictions, and `order` holds every parameter that they read.
    Sieve(const Restrictions& restrictions, const std::vector<std::size_t>& which, std::vector<std::size_t> order);

    [[nodiscard]] const std::vector<std::size_t>& order() const { return order_; }
    [[nodiscard]] Scratch scratch() const { return {initial_}; }
    /// Whether the restrictions that end at order()[level] hold. The last call for each earlier level must have been
    /// with the same values.
    [[nodiscard]] bool admits(std::size_t level, const Point& point, Scratch& scratch) const;

private:
    enum class Code : std::uint8_t { table, arithmetic, comparison, select, least, greatest };
    struct Instruction {
        Code code = Code::table;
        expr::Operator op = expr::Operator::add;
        std::size_t a = 0; ///< Registers; for a table, its start and its parameter.
        std::size_t b = 0;
        std::size_t c = 0;
        std::size_t result = 0;
    };
    struct Level {
        std::vector<Instruction> instructions;
        std::vector<std::pair<std::size_t, std::size_t>> tests; ///< A restriction, and the register with its value.
    };

    std::size_t compile(const expr::Expression& whole, const expr::Node& part);
    std::size_t compile_operation(const expr::Expression& whole, const expr::Node& part);
    std::size_t constant(double value);
    std::size_t emit(Instruction instruction, std::size_t level);
    std::size_t combine(Code code, expr::Operator op, std::size_t a, std::size_t b, std::size_t c = 0);
    [[nodiscard]] std::size_t level_of(const std::vector<std::size_t>& parameters) const;
    [[nodiscard]] bool holds_in_full(std::size_t restriction, const Point& point, Scratch& scratch) const;

    const Restrictions* restrictions_;
    std::vector<std::size_t> order_;
    std::vector<Level> levels_;
    std::vector<double> initial_;
    std::vector<std::size_t> register_levels_;
    std::vector<double> tables_;
    std::map<std::string, std::size_t> named_;
};

} // namespace lathe::tuning
