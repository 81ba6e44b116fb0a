#include "fill.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/units.hpp>
#include <lathe/checking/random_tensor.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

namespace lathe {
using expr::Node;
using expr::Value;
namespace {

struct NamedFill {
    std::string name;
    Fill::Kind kind;
    std::vector<std::string> parameters;
    std::vector<Value> defaults;
};

const std::vector<NamedFill> named_fills{
    {"uniform", Fill::Kind::uniform, {"low", "high"}, {Value(0), Value(1)}},
    {"normal", Fill::Kind::normal, {"mean", "std"}, {Value(0), Value(1)}},
    {"randint", Fill::Kind::randint, {"low", "high"}, {Value(0), Value(100)}},
    {"arange", Fill::Kind::arange, {"start", "step"}, {Value(0), Value(1)}},
    {"identity", Fill::Kind::identity, {}, {}},
    {"dominant", Fill::Kind::dominant, {}, {}},
    {"zeros", Fill::Kind::values, {}, {Value(0)}},
    {"ones", Fill::Kind::values, {}, {Value(1)}},
};

void require(bool condition, const std::string& cause) {
    if (!condition) {
        throw Error(ErrorCategory::input, cause);
    }
}

std::vector<Value> arguments_of(const NamedFill& fill, const expr::Expression& call, const expr::Scope& scope) {
    const Node& root = call.root();
    require(root.children.size() <= fill.parameters.size(),
            fmt::format("{} takes at most {}", fill.name, format_count(fill.parameters.size(), "argument")));
    const std::size_t positional = root.children.size() - root.keywords.size();
    // As in NumPy, randint(n) counts from 0.
    const bool only_high = fill.kind == Fill::Kind::randint && positional == 1 && root.keywords.empty();
    std::vector<Value> values = fill.defaults;
    for (std::size_t index = 0; index < root.children.size(); ++index) {
        std::size_t slot = only_high ? 1 : index;
        if (index >= positional) {
            const std::string& keyword = root.keywords[index - positional];
            slot = std::ranges::find(fill.parameters, keyword) - fill.parameters.begin();
            require(slot < fill.parameters.size(),
                    fmt::format("{} has no argument '{}'{}", fill.name, keyword, suggestion(keyword, fill.parameters)));
            require(slot >= positional, fmt::format("'{}' is given twice", keyword));
        }
        values[slot] = call.evaluate(root.children[index], scope);
        require(std::isfinite(values[slot].number()), fmt::format("{} takes finite numbers", fill.name));
    }
    return values;
}

void validate(const Fill& fill) {
    const std::vector<Value>& numbers = fill.numbers;
    const ElementType type = fill.spec.type;
    std::vector<Value> extremes = numbers;
    switch (fill.kind) {
    case Fill::Kind::uniform:
    case Fill::Kind::normal:
        require(is_floating(type),
                fmt::format("this fill is for floating types; for {}, use randint(low, high)", to_string(type)));
        require(fill.kind == Fill::Kind::normal || numbers[0].number() <= numbers[1].number(),
                "uniform(low, high) needs low <= high");
        require(fill.kind == Fill::Kind::uniform || numbers[1].number() >= 0, "normal(mean, std) needs std >= 0");
        break;
    case Fill::Kind::randint:
        require(numbers[0].whole_number() < numbers[1].whole_number(),
                "randint(low, high) needs low < high, since high is left out");
        extremes[1] = Value(numbers[1].whole_number() - 1);
        break;
    case Fill::Kind::arange: {
        const Value steps(static_cast<std::int64_t>(std::max<std::size_t>(fill.spec.size(), 1) - 1));
        extremes[1] = operate(expr::Operator::add, numbers[0], operate(expr::Operator::multiply, numbers[1], steps));
        static_cast<void>(is_floating(type) ? 0 : numbers[1].whole_number());
        break;
    }
    case Fill::Kind::identity:
        require(fill.spec.shape.size() >= 2, "identity needs two dimensions or more");
        break;
    case Fill::Kind::dominant:
        require(is_floating(type) && fill.spec.shape.size() >= 2,
                "dominant needs a floating type, and two dimensions or more");
        break;
    case Fill::Kind::values:
        require(numbers.size() == 1 || numbers.size() == fill.spec.size(),
                fmt::format("the fill has {}, and the tensor has {}", format_count(numbers.size(), "value"),
                            format_count(fill.spec.size(), "element")));
    }
    static_cast<void>(tensor_of(extremes, type));
}

/// Rounds `value(offset)` to the type, for every offset in turn.
template <typename Generator>
HostTensor generated(const TensorSpec& spec, Generator value) {
    return {spec, Bytes::build(spec.bytes(), [&](std::span<std::byte> bytes) {
                std::array<double, 1024> block{};
                for (std::size_t done = 0, size = spec.size(); done < size; done += block.size()) {
                    const std::size_t count = std::min(block.size(), size - done);
                    for (std::size_t index = 0; index < count; ++index) {
                        block[index] = value(done + index);
                    }
                    narrow(std::span(block).first(count), spec.type, bytes.data() + done * size_of(spec.type));
                }
            })};
}

HostTensor repeated(const TensorSpec& spec, const Bytes& pattern) {
    return {spec, Bytes::build(spec.bytes(), [&](std::span<std::byte> bytes) {
                std::copy_n(pattern.data(), std::min(pattern.size(), bytes.size()), bytes.data());
                for (std::size_t done = pattern.size(); done < bytes.size(); done *= 2) {
                    std::memcpy(bytes.data() + done, bytes.data(), std::min(done, bytes.size() - done));
                }
            })};
}

HostTensor progression(const TensorSpec& spec, const Value& start, const Value& step) {
    if (size_of(spec.type) < 8 || is_floating(spec.type)) {
        return generated(spec, [first = start.number(), stride = step.number()](std::size_t offset) {
            return first + stride * static_cast<double>(offset);
        });
    }
    // These may pass 2^53, where doubles stop being exact.
    const auto count_up = [next = start.whole_number(), stride = step.whole_number()](std::span<std::int64_t> values) {
        for (std::size_t offset = 0; offset < values.size(); ++offset) {
            values[offset] = next + stride * static_cast<std::int64_t>(offset);
        }
    };
    return {spec, HostTensor::build<std::int64_t>(spec.shape, count_up).bytes()};
}

} // namespace

Fill Fill::parse(const std::string& text, const expr::Scope& scope, const TensorSpec& spec, std::uint64_t seed) {
    const expr::Expression expression(text);
    const Node& root = expression.root();
    const auto named = std::ranges::find(named_fills, root.name, &NamedFill::name);
    const bool is_value = root.kind == Node::Kind::name
                              ? scope.find(root.name) || root.name == "nan" || root.name == "inf" || root.name == "pi"
                              : root.kind != Node::Kind::call || root.function != nullptr;
    Fill fill{.spec = spec};
    if (is_value) {
        fill.numbers = flattened(expression.evaluate(scope));
    } else {
        require(named != named_fills.end(),
                fmt::format("unknown fill '{}'{}", root.name, suggestion_from_names(root.name, named_fills)));
        fill.kind = named->kind;
        fill.numbers = arguments_of(*named, expression, scope);
        fill.seed = fill.kind <= Kind::randint || fill.kind == Kind::dominant ? seed : 0;
    }
    validate(fill);
    return fill;
}

std::string Fill::key() const {
    return content_id(
        fmt::format("fill {} {} {} {}", static_cast<int>(kind), to_string(Value(numbers)), to_string(spec), seed));
}

HostTensor Fill::make() const {
    switch (kind) {
    case Kind::uniform:
        return random_uniform(spec, numbers[0].number(), numbers[1].number(), seed);
    case Kind::normal:
        return random_normal(spec, numbers[0].number(), numbers[1].number(), seed);
    case Kind::randint:
        return random_integers(spec, numbers[0].whole_number(), numbers[1].whole_number(), seed);
    case Kind::arange:
        return progression(spec, numbers[0], numbers[1]);
    case Kind::identity:
        return generated(spec, [rows = spec.shape.rbegin()[1], columns = spec.shape.back()](std::size_t offset) {
            return offset / columns % rows == offset % columns ? 1.0 : 0.0;
        });
    case Kind::dominant:
        return random_dominant(spec, seed);
    default:
        return repeated(spec, tensor_of(numbers, spec.type).bytes());
    }
}

std::uint64_t tensor_seed(std::uint64_t experiment_seed, std::string_view name) {
    const std::string digits = content_id(fmt::format("{} {}", experiment_seed, name));
    std::uint64_t seed = 0;
    std::from_chars(digits.data(), digits.data() + 16, seed, 16);
    return seed;
}

Scalar to_scalar(const Value& number) {
    return number.is_integer() ? Scalar(number.integer()) : Scalar(number.number());
}

std::vector<Value> flattened(const Value& value) {
    if (!value.is_list()) {
        return {value};
    }
    std::vector<Value> elements;
    for (const Value& item : value.list()) {
        std::ranges::move(flattened(item), std::back_inserter(elements));
    }
    return elements;
}

HostTensor tensor_of(const std::vector<Value>& numbers, ElementType type) {
    const TensorSpec spec{type, {numbers.size()}};
    return {spec, Bytes::build(spec.bytes(), [&](std::span<std::byte> bytes) {
                for (std::size_t index = 0; index < numbers.size(); ++index) {
                    if (!store_scalar(type, to_scalar(numbers[index]), bytes.data() + index * size_of(type))) {
                        throw Error(ErrorCategory::input,
                                    fmt::format("{} does not fit {}", to_string(numbers[index]), to_string(type)));
                    }
                }
            })};
}

} // namespace lathe
