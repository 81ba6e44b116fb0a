#include "polynomial.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace lathe::guessing {

Polynomial::Polynomial(double constant) : Polynomial({}, constant) {}

Polynomial::Polynomial(Monomial names, double coefficient) {
    std::ranges::sort(names);
    if (coefficient != 0) {
        terms_.emplace(std::move(names), coefficient);
    }
}

std::optional<double> Polynomial::constant() const {
    return degree() == 0 ? std::optional(evaluate()) : std::nullopt;
}

std::vector<std::string> Polynomial::symbols() const {
    std::set<std::string> names;
    for (const auto& term : terms_) {
        names.insert(term.first.begin(), term.first.end());
    }
    return {names.begin(), names.end()};
}

std::size_t Polynomial::degree() const {
    std::size_t highest = 0;
    for (const auto& term : terms_) {
        highest = std::max(highest, term.first.size());
    }
    return highest;
}

double Polynomial::evaluate(const std::map<std::string, double>& values) const {
    constexpr double large = 1 << 20;
    double total = 0;
    for (const auto& [names, coefficient] : terms_) {
        double product = coefficient;
        for (const std::string& name : names) {
            const auto value = values.find(name);
            product *= value != values.end() ? value->second : name[0] == small_mark ? 8 : large;
        }
        total += product;
    }
    return total;
}

Polynomial Polynomial::leading_term() const {
    const auto rank = [](const auto& term) {
        const auto large =
            std::ranges::count_if(term.first, [](const std::string& name) { return name[0] != small_mark; });
        return std::tuple(large, term.first.size(), term.second);
    };
    const auto leading = std::ranges::max_element(terms_, {}, rank);
    return leading == terms_.end() ? Polynomial() : Polynomial(leading->first, leading->second);
}

Polynomial Polynomial::substituted(const std::string& name, const Polynomial& value) const {
    Polynomial total;
    for (const auto& [names, coefficient] : terms_) {
        Polynomial product = coefficient;
        for (const std::string& factor : names) {
            product = product * (factor == name ? value : symbol(factor));
        }
        total = total + product;
    }
    return total;
}

std::optional<Polynomial> Polynomial::divided(const Polynomial& divisor) const {
    if (divisor.terms_.size() != 1) {
        return std::nullopt;
    }
    const auto& [factors, scale] = *divisor.terms_.begin();
    Polynomial quotient;
    for (const auto& [names, coefficient] : terms_) {
        if (std::ranges::includes(names, factors)) {
            Monomial rest;
            std::ranges::set_difference(names, factors, std::back_inserter(rest));
            quotient =
                quotient + Polynomial(rest, rest.empty() ? std::floor(coefficient / scale) : coefficient / scale);
        }
    }
    return quotient;
}

Polynomial operator+(Polynomial a, const Polynomial& b) {
    for (const auto& [names, coefficient] : b.terms_) {
        if (std::fabs(a.terms_[names] += coefficient) < 1e-9) {
            a.terms_.erase(names);
        }
    }
    return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
    Polynomial product;
    for (const auto& [left, scale] : a.terms_) {
        for (const auto& [right, coefficient] : b.terms_) {
            Monomial names = left;
            names.insert(names.end(), right.begin(), right.end());
            product = std::move(product) + Polynomial(std::move(names), scale * coefficient);
        }
    }
    return product;
}

Polynomial greater(const Polynomial& a, const Polynomial& b) {
    return (b - a).evaluate() > 0 ? b : a;
}

Polynomial lesser(const Polynomial& a, const Polynomial& b) {
    return (b - a).evaluate() < 0 ? b : a;
}

} // namespace lathe::guessing
