// Parses and evaluates an expression. A value that is printed must read back as itself.
#include "fuzz.hpp"

#include <lathe/tuning/expression.hpp>

void lathe::fuzz::try_input(std::string_view input) {
    using expr::Value;
    const expr::Expression expression{std::string(input)};
    const std::vector<Value> samples{Value(7), Value(-2.5), Value(std::vector{Value(1), Value(0)}), Value("text")};
    std::vector<Value> values;
    values.reserve(expression.names().size());
    for (const std::string& name : expression.names()) {
        values.push_back(samples[(name.size() - 1) % samples.size()]);
    }
    const std::string printed = to_string(expression.evaluate(values));
    accepted([&] {
        const expr::Expression again(printed);
        require(!again.names().empty() || to_string(again.evaluate()) == printed, "a printed value reads back");
    });
}
