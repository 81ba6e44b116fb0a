#include "restrictions.hpp"

#include <lathe/base/suggestion.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::tuning {
using expr::Expression;
using expr::Node;
using expr::Value;

class Restrictions::PointScope final : public expr::Scope {
public:
    PointScope(const Restrictions& owner, const Point& point) : owner_(owner), point_(point) {}

    [[nodiscard]] std::optional<Value> find(const std::string& name) const override {
        if (const auto found = owner_.indices_.find(name); found != owner_.indices_.end()) {
            return owner_.parameters()[found->second].values[point_[found->second]];
        }
        if (const auto found = owner_.definition_.constants.find(name); found != owner_.definition_.constants.end()) {
            return found->second;
        }
        const Expression* formula = owner_.formula(name);
        if (formula == nullptr) {
            return std::nullopt;
        }
        const auto known = known_.find(name);
        return known != known_.end() ? known->second : known_.emplace(name, formula->evaluate(*this)).first->second;
    }

    [[nodiscard]] std::string hint(const std::string& name) const override {
        return suggestion_from_names(name, owner_.parameters());
    }

private:
    const Restrictions& owner_;
    const Point& point_;
    mutable std::map<std::string, Value> known_;
};

Restrictions::Restrictions(SpaceDefinition definition) : definition_(std::move(definition)) {
    for (const Parameter& parameter : parameters()) {
        if (parameter.values.empty() || !indices_.emplace(parameter.name, indices_.size()).second) {
            throw Error(ErrorCategory::input, fmt::format("the parameter '{}' {}", parameter.name,
                                                          parameter.values.empty() ? "has no values" : "is repeated"));
        }
        definition_.constants.emplace(parameter.name + ".values", parameter.values);
    }
    for (const std::string& text : definition_.restrictions) {
        std::vector<std::string> chain;
        add_formulas(expressions_.emplace_back(text), chain);
    }
}

void Restrictions::add_formulas(const Expression& reader, std::vector<std::string>& chain) {
    for (const std::string& name : reader.names()) {
        const auto text = definition_.formulas.find(name);
        if (text == definition_.formulas.end() || formulas_.contains(name)) {
            continue;
        }
        if (std::ranges::find(chain, name) != chain.end() || chain.size() == expr::max_depth) {
            throw Error(ErrorCategory::input, fmt::format("'{}' depends on itself, or on too long a chain", name));
        }
        Expression expression(text->second);
        chain.push_back(name);
        add_formulas(expression, chain);
        chain.pop_back();
        std::vector<std::size_t> read = reads(expression, expression.root());
        formulas_.emplace(name, Formula{std::move(expression), std::move(read)});
    }
}

const Expression* Restrictions::formula(const std::string& name) const {
    const auto found = formulas_.find(name);
    return found == formulas_.end() ? nullptr : &found->second.expression;
}

std::vector<std::size_t> Restrictions::reads(const Expression& whole, const Node& part) const {
    if (part.kind == Node::Kind::name) {
        if (const auto found = indices_.find(part.name); found != indices_.end()) {
            return parameters()[found->second].values.size() > 1 ? std::vector{found->second}
                                                                 : std::vector<std::size_t>{};
        }
        if (const auto found = formulas_.find(part.name); found != formulas_.end()) {
            return found->second.reads;
        }
    }
    if (part.kind == Node::Kind::name || (part.kind == Node::Kind::call && part.function == nullptr)) {
        static_cast<void>(evaluate(whole, part, {})); // Says what is unknown.
    }
    const bool whole_list = part.kind == Node::Kind::call && (part.name == "min" || part.name == "max") &&
                            part.children.size() == 1 && part.children[0].kind == Node::Kind::name &&
                            indices_.contains(part.children[0].name);
    std::vector<std::size_t> all;
    for (std::size_t child = 0; !whole_list && child < part.children.size(); ++child) {
        std::ranges::copy(reads(whole, part.children[child]), std::back_inserter(all));
    }
    std::ranges::sort(all);
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
}

Value Restrictions::evaluate(const Expression& whole, const Node& part, const Point& point) const {
    return whole.evaluate(part, PointScope(*this, point));
}

} // namespace lathe::tuning
