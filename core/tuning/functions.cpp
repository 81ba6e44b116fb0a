#include "functions.hpp"

#include "operators.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/text.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lathe::expr {
namespace {

using Arguments = std::span<const Value>;

[[noreturn]] void fail_call(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

template <typename Number>
Number required_number(std::string_view text) {
    const std::optional<Number> number = parse_number<Number>(text);
    if (!number) {
        fail_call(fmt::format("'{}' is not {}", text, std::is_integral_v<Number> ? "an integer" : "a number"));
    }
    return *number;
}

Value extreme(Arguments arguments, Operator better) {
    const Arguments items = arguments.size() == 1 ? Arguments(arguments[0].list()) : arguments;
    if (items.empty()) {
        fail_call("the list is empty");
    }
    const Value* best = items.data();
    for (const Value& item : items.subspan(1)) {
        best = holds(better, item, *best) ? &item : best;
    }
    return *best;
}

Value folded(Arguments arguments, Operator op, int start) {
    Value result = arguments.size() > 1 ? operate(Operator::plus, arguments[1]) : Value(start);
    for (const Value& item : arguments[0].list()) {
        result = operate(op, result, item.is_number() ? item : Value(item.number()));
    }
    return result;
}

Value range(Arguments arguments) {
    const std::int64_t start = arguments.size() > 1 ? arguments[0].integer() : 0;
    const std::int64_t stop = arguments[arguments.size() > 1 ? 1 : 0].integer();
    const std::int64_t step = arguments.size() > 2 ? arguments[2].integer() : 1;
    if (step == 0) {
        fail_call("the step of a range cannot be zero");
    }
    require_list_size(static_cast<double>((static_cast<long double>(stop) - start) / step));
    std::vector<Value> items;
    for (std::int64_t at = start; step > 0 ? at < stop : at > stop;) {
        items.emplace_back(at);
        if (__builtin_add_overflow(at, step, &at)) {
            break;
        }
    }
    return Value(std::move(items));
}

Value to_integer(const Value& value, double (*rounding)(double)) {
    return Value(value.is_integer() ? value.integer() : Value(rounding(value.number())).whole_number());
}

Value rounded(Arguments arguments) {
    if (arguments.size() == 1) {
        return to_integer(arguments[0], std::nearbyint);
    }
    const std::int64_t digits = std::clamp<std::int64_t>(arguments[1].integer(), -308, 340);
    if (digits >= 0 && arguments[0].is_integer()) {
        return Value(arguments[0].integer());
    }
    const double number = arguments[0].number();
    if (digits >= 0) {
        // Through decimal text, because scaling by a power of ten would round twice.
        return Value(required_number<double>(fmt::format("{:.{}f}", number, digits)));
    }
    const double unit = std::pow(10.0, static_cast<double>(-digits));
    const Value result(std::nearbyint(number / unit) * unit);
    return arguments[0].is_integer() ? Value(result.whole_number()) : result;
}

Value ceil_div(Arguments arguments) {
    const Value negated = operate(Operator::negate, arguments[0]);
    return operate(Operator::negate, operate(Operator::floor_divide, negated, arguments[1]));
}

Value absolute(const Value& value) {
    return value.is_integer() ? operate(value.integer() < 0 ? Operator::negate : Operator::plus, value)
                              : Value(std::fabs(value.number()));
}

template <double (*Compute)(double)>
Value real_function(Arguments arguments) {
    const double argument = arguments[0].number();
    const double result = Compute(argument);
    if (std::isfinite(argument) && !std::isfinite(result)) {
        fail_call(fmt::format("the function has no finite value at {}", to_string(arguments[0])));
    }
    return Value(result);
}

Value logarithm(Arguments arguments) {
    const Value natural = real_function<std::log>(arguments);
    return arguments.size() == 1 ? natural
                                 : operate(Operator::divide, natural, real_function<std::log>(arguments.subspan(1)));
}

std::size_t count_true(const Value& list) {
    return std::count_if(list.list().begin(), list.list().end(), [](const Value& item) { return item.truth(); });
}

Value length(const Value& value) {
    return Value(value.is_string() ? std::count_if(value.string().begin(), value.string().end(), starts_character)
                                   : std::ssize(value.list()));
}

constexpr Function table[]{
    {"abs", 1, 1, [](Arguments a) { return absolute(a[0]); }},
    {"all", 1, 1, [](Arguments a) { return Value(count_true(a[0]) == a[0].list().size()); }},
    {"any", 1, 1, [](Arguments a) { return Value(count_true(a[0]) > 0); }},
    {"bool", 1, 1, [](Arguments a) { return Value(a[0].truth()); }},
    {"ceil", 1, 1, [](Arguments a) { return to_integer(a[0], std::ceil); }},
    {"ceil_div", 2, 2, ceil_div},
    {"cos", 1, 1, real_function<std::cos>},
    {"exp", 1, 1, real_function<std::exp>},
    {"float", 1, 1,
     [](Arguments a) { return Value(a[0].is_string() ? required_number<double>(a[0].string()) : a[0].number()); }},
    {"floor", 1, 1, [](Arguments a) { return to_integer(a[0], std::floor); }},
    {"gcd", 2, 2, [](Arguments a) { return Value(std::gcd(absolute(a[0]).integer(), absolute(a[1]).integer())); }},
    {"int", 1, 1,
     [](Arguments a) {
         return a[0].is_string() ? Value(required_number<std::int64_t>(a[0].string())) : to_integer(a[0], std::trunc);
     }},
    {"len", 1, 1, [](Arguments a) { return length(a[0]); }},
    {"list", 1, 1, [](Arguments a) { return Value(a[0].list()); }},
    {"log", 1, 2, logarithm},
    {"log10", 1, 1, real_function<std::log10>},
    {"log2", 1, 1, real_function<std::log2>},
    {"max", 1, max_list_size, [](Arguments a) { return extreme(a, Operator::greater); }},
    {"min", 1, max_list_size, [](Arguments a) { return extreme(a, Operator::less); }},
    {"pow", 2, 2, [](Arguments a) { return operate(Operator::power, a[0], a[1]); }},
    {"prod", 1, 1, [](Arguments a) { return folded(a, Operator::multiply, 1); }},
    {"range", 1, 3, range},
    {"round", 1, 2, rounded},
    {"sin", 1, 1, real_function<std::sin>},
    {"sqrt", 1, 1, real_function<std::sqrt>},
    {"str", 1, 1, [](Arguments a) { return a[0].is_string() ? a[0] : Value(to_string(a[0])); }},
    {"sum", 1, 2, [](Arguments a) { return folded(a, Operator::add, 0); }},
};

} // namespace

std::span<const Function> functions() {
    return table;
}

const Function* find_function(std::string_view name) {
    const auto* found = std::ranges::find(table, name, &Function::name);
    return found == std::end(table) ? nullptr : found;
}

} // namespace lathe::expr
