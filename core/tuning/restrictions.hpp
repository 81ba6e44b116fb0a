// A space's restrictions, parsed, with the parameters that each one reads.
#pragma once

#include "expression.hpp"
#include "space.hpp"

namespace lathe::tuning {

class Restrictions {
public:
    /// Throws an input Error for an expression that is malformed, or names something unknown.
    explicit Restrictions(SpaceDefinition definition);

    [[nodiscard]] const std::vector<Parameter>& parameters() const { return definition_.parameters; }
    [[nodiscard]] const std::vector<expr::Expression>& expressions() const { return expressions_; }
    /// Null unless `name` is one of the definition's formulas.
    [[nodiscard]] const expr::Expression* formula(const std::string& name) const;

    /// The indices of the parameters that can change a part's value, in order.
    [[nodiscard]] std::vector<std::size_t> reads(const expr::Expression& whole, const expr::Node& part) const;
    /// Throws ExpressionError.
    [[nodiscard]] expr::Value evaluate(const expr::Expression& whole, const expr::Node& part, const Point& point) const;

private:
    class PointScope;
    struct Formula {
        expr::Expression expression;
        std::vector<std::size_t> reads;
    };

    void add_formulas(const expr::Expression& reader, std::vector<std::string>& chain);

    SpaceDefinition definition_;
    std::map<std::string, std::size_t> indices_;
    std::map<std::string, Formula> formulas_;
    std::vector<expr::Expression> expressions_;
};

} // namespace lathe::tuning
