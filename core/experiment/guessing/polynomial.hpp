// Sums of products of named sizes: the form in which a kernel's indices are estimated.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lathe::guessing {

/// Sorted. A name that occurs twice is squared.
using Monomial = std::vector<std::string>;

/// Starts the symbol of a size that stays small however large the problem is, such as a radius.
inline constexpr char small_mark = '~';

class Polynomial {
public:
    Polynomial(double constant = 0);
    Polynomial(Monomial names, double coefficient);
    [[nodiscard]] static Polynomial symbol(const std::string& name) { return {{name}, 1}; }

    [[nodiscard]] const std::map<Monomial, double>& terms() const { return terms_; }
    /// Nothing when it has a symbol.
    [[nodiscard]] std::optional<double> constant() const;
    /// Each once.
    [[nodiscard]] std::vector<std::string> symbols() const;
    [[nodiscard]] std::size_t degree() const;
    /// A symbol that `values` lacks counts as large, unless it is marked small.
    [[nodiscard]] double evaluate(const std::map<std::string, double>& values = {}) const;
    /// The greatest term when the symbols are large.
    [[nodiscard]] Polynomial leading_term() const;

    [[nodiscard]] Polynomial substituted(const std::string& name, const Polynomial& value) const;
    /// By one term. The terms that it does not divide are dropped, as integer division drops a remainder.
    [[nodiscard]] std::optional<Polynomial> divided(const Polynomial& divisor) const;

    friend Polynomial operator+(Polynomial a, const Polynomial& b);
    friend Polynomial operator-(const Polynomial& a, const Polynomial& b) { return a + b * -1; }
    friend Polynomial operator*(const Polynomial& a, const Polynomial& b);
    bool operator==(const Polynomial&) const = default;

private:
    std::map<Monomial, double> terms_;
};

/// The greater, and the lesser, for large values of the symbols.
[[nodiscard]] Polynomial greater(const Polynomial& a, const Polynomial& b);
[[nodiscard]] Polynomial lesser(const Polynomial& a, const Polynomial& b);

} // namespace lathe::guessing
