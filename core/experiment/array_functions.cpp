#include "array_functions.hpp"

#include <lathe/base/error.hpp>
#include <lathe/compute/op.hpp>

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <set>
#include <utility>

namespace lathe::array {
using expr::Operator;
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

[[noreturn]] void fail(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

// Unlike fmax and fmin, these keep a NaN.
double maximum(double a, double b) {
    return a > b || std::isnan(a) ? a : b;
}
double minimum(double a, double b) {
    return a < b || std::isnan(a) ? a : b;
}

double on_bits(Operator op, double a, double b) {
    return expr::operate(op, expr::Value(expr::Value(a).whole_number()), expr::Value(expr::Value(b).whole_number()))
        .number();
}

LazyArray matrix_product(const LazyArray& a, const LazyArray& b) {
    const Shape &left = a.shape(), &right = b.shape();
    if (left.empty() || right.empty() || left.back() != right[right.size() - std::min<std::size_t>(right.size(), 2)]) {
        fail(fmt::format("'@' cannot multiply the shapes {} and {}", to_string(left), to_string(right)));
    }
    const LazyArray rows = left.size() == 1 ? a.reshaped({1, left[0]}) : a;
    const LazyArray columns = right.size() == 1 ? b.reshaped({right[0], 1}) : b;
    const LazyArray product(find_op("matmul").evaluate({rows.computed(), columns.computed()}, {}).at(0));
    Shape shape = product.shape();
    shape.erase(shape.end() - (left.size() == 1 ? 2 : 1), shape.end() - (right.size() == 1 ? 0 : 1));
    return product.reshaped(shape);
}

std::size_t checked_index(double index, std::size_t size, bool from_end) {
    const auto limit = static_cast<double>(size);
    if (index != std::trunc(index) || index < (from_end ? -limit : 0) || index >= limit) {
        fail(fmt::format("{} is no index into {} elements", index, size));
    }
    return static_cast<std::size_t>(index < 0 ? index + limit : index);
}

std::size_t checked_axis(std::int64_t axis, const Shape& shape) {
    const std::int64_t rank = std::ssize(shape);
    if (axis < -rank || axis >= rank) {
        fail(fmt::format("the shape {} has no axis {}", to_string(shape), axis));
    }
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

std::size_t elements_after(std::size_t axis, const Shape& shape) {
    return element_count({shape.begin() + static_cast<std::ptrdiff_t>(axis) + 1, shape.end()});
}

/// Leaves the axis in place, with an extent of 1.
template <typename Combine>
LazyArray fold(const LazyArray& input, std::size_t axis, double start, Combine combine) {
    Shape shape = input.shape();
    const std::size_t length = std::exchange(shape[axis], 1);
    const std::size_t inner = elements_after(axis, shape);
    return LazyArray(HostTensor::build<double>(shape, [&](std::span<double> totals) {
        std::ranges::fill(totals, start);
        std::size_t base = 0;
        std::size_t step = 0;
        std::size_t lane = 0;
        input.for_each_block([&](std::size_t, std::span<const double> values) {
            for (const double value : values) {
                totals[base + lane] = combine(totals[base + lane], value);
                if (++lane == inner) {
                    lane = 0;
                    base += ++step == length ? inner : 0;
                    step = step == length ? 0 : step;
                }
            }
        });
    }));
}

LazyArray reduce_axis(Reduction reduction, const LazyArray& input, std::size_t axis) {
    if (reduction == Reduction::max || reduction == Reduction::min) {
        return reduction == Reduction::max ? fold(input, axis, -infinity, maximum)
                                           : fold(input, axis, infinity, minimum);
    }
    if (reduction == Reduction::prod) {
        return fold(input, axis, 1, std::multiplies<>());
    }
    const double divisor = reduction == Reduction::mean ? static_cast<double>(input.shape()[axis]) : 1;
    return fold(input, axis, 0, std::plus<>()).map([divisor](double total) { return total / divisor; });
}

constexpr Elementwise elementwise[]{
    {"abs", std::fabs},
    {"acos", std::acos},
    {"arccos", std::acos},
    {"arcsin", std::asin},
    {"arctan", std::atan},
    {"asin", std::asin},
    {"atan", std::atan},
    {"cbrt", std::cbrt},
    {"ceil", std::ceil},
    {"cos", std::cos},
    {"cosh", std::cosh},
    {"erf", std::erf},
    {"exp", std::exp},
    {"exp2", std::exp2},
    {"expm1", std::expm1},
    {"fabs", std::fabs},
    {"floor", std::floor},
    {"int", std::trunc},
    {"log", std::log},
    {"log10", std::log10},
    {"log1p", std::log1p},
    {"log2", std::log2},
    {"round", std::nearbyint},
    {"sin", std::sin},
    {"sinh", std::sinh},
    {"sqrt", std::sqrt},
    {"tan", std::tan},
    {"tanh", std::tanh},
    {"trunc", std::trunc},
    {"float", [](double x) { return x; }},
    {"isnan", [](double x) { return std::isnan(x) ? 1.0 : 0.0; }},
    {"rsqrt", [](double x) { return 1 / std::sqrt(x); }},
    {"sign", [](double x) { return x > 0   ? 1
                                   : x < 0 ? -1
                                           : x; }},
    {"square", [](double x) { return x * x; }},
    {"arctan2", nullptr, std::atan2},
    {"atan2", nullptr, std::atan2},
    {"fmod", nullptr, std::fmod},
    {"hypot", nullptr, std::hypot},
    {"maximum", nullptr, maximum},
    {"minimum", nullptr, minimum},
    {"pow", nullptr, std::pow},
    {"power", nullptr, std::pow},
};

} // namespace

std::span<const Elementwise> elementwise_functions() {
    return elementwise;
}

LazyArray operate(Operator op, const LazyArray& operand) {
    if (op == Operator::invert) {
        fail("'~' is ambiguous on tensors; write 'not x' for truth values, or '-x - 1' for integers");
    }
    if (op == Operator::logical_not) {
        return operand.map([](double x) { return x == 0 ? 1.0 : 0.0; });
    }
    return op == Operator::negate ? operand.map(std::negate<>()) : operand;
}

LazyArray operate(Operator op, const LazyArray& left, const LazyArray& right) {
    switch (op) {
    case Operator::add:
        return left.zip(right, std::plus<>());
    case Operator::subtract:
        return left.zip(right, std::minus<>());
    case Operator::multiply:
        return left.zip(right, std::multiplies<>());
    case Operator::divide:
        return left.zip(right, std::divides<>());
    case Operator::floor_divide:
        return left.zip(right, expr::floored_quotient);
    case Operator::modulo:
        return left.zip(right, expr::floored_modulo);
    case Operator::power:
        return left.zip(right, [](double a, double b) { return b == 2 ? a * a : std::pow(a, b); });
    case Operator::matrix_multiply:
        return matrix_product(left, right);
    case Operator::less:
        return left.zip(right, std::less<>());
    case Operator::less_equal:
        return left.zip(right, std::less_equal<>());
    case Operator::greater:
        return left.zip(right, std::greater<>());
    case Operator::greater_equal:
        return left.zip(right, std::greater_equal<>());
    case Operator::equal:
        return left.zip(right, std::equal_to<>());
    case Operator::not_equal:
        return left.zip(right, std::not_equal_to<>());
    case Operator::in:
    case Operator::not_in:
        fail("'in' does not take tensors");
    default:
        return left.zip(right, [op](double a, double b) { return on_bits(op, a, b); });
    }
}

LazyArray where(const LazyArray& condition, const LazyArray& chosen, const LazyArray& otherwise) {
    const Shape shape =
        LazyArray::common_shape(condition.shape(), LazyArray::common_shape(chosen.shape(), otherwise.shape()));
    return {shape, [test = condition.stretched(shape), a = chosen.stretched(shape),
                    b = otherwise.stretched(shape)](std::size_t offset, std::span<double> to) {
                LazyArray::Block truths;
                LazyArray::Block others;
                test.read(offset, std::span(truths).first(to.size()));
                a.read(offset, to);
                b.read(offset, std::span(others).first(to.size()));
                for (std::size_t index = 0; index < to.size(); ++index) {
                    to[index] = truths[index] != 0 ? to[index] : others[index];
                }
            }};
}

LazyArray take(const LazyArray& source, const LazyArray& indices) {
    const std::size_t rows = source.shape()[checked_axis(0, source.shape())];
    const std::size_t inner = elements_after(0, source.shape());
    Shape shape = indices.shape();
    shape.insert(shape.end(), source.shape().begin() + 1, source.shape().end());
    const HostTensor values = source.computed();
    return LazyArray(HostTensor::build<double>(shape, [&](std::span<double> taken) {
        const double* const first = values.values<double>().data();
        double* to = taken.data();
        indices.for_each_block([&](std::size_t, std::span<const double> block) {
            for (const double index : block) {
                to = std::copy_n(first + checked_index(index, rows, true) * inner, inner, to);
            }
        });
    }));
}

LazyArray bincount(const LazyArray& values, std::size_t bins) {
    return LazyArray(HostTensor::build<double>({bins}, [&](std::span<double> counts) {
        std::ranges::fill(counts, 0.0);
        values.for_each_block([&](std::size_t, std::span<const double> block) {
            for (const double value : block) {
                ++counts[checked_index(value, bins, false)];
            }
        });
    }));
}

LazyArray reduce(Reduction reduction, const LazyArray& input, const std::vector<std::int64_t>& axes,
                 bool keep_dimensions) {
    std::set<std::size_t> reduced;
    for (const std::int64_t axis : axes) {
        reduced.insert(checked_axis(axis, input.shape()));
    }
    LazyArray result = input;
    Shape remaining = input.shape();
    std::for_each(reduced.rbegin(), reduced.rend(), [&](std::size_t axis) {
        result = reduce_axis(reduction, result, axis);
        remaining.erase(remaining.begin() + static_cast<std::ptrdiff_t>(axis));
    });
    return keep_dimensions ? result : result.reshaped(remaining);
}

LazyArray cumulative_sum(const LazyArray& input, std::int64_t axis) {
    const std::size_t along = checked_axis(axis, input.shape());
    const std::size_t inner = elements_after(along, input.shape());
    const std::size_t run = inner * input.shape()[along];
    return LazyArray(HostTensor::build<double>(input.shape(), [&](std::span<double> sums) {
        input.for_each_block([&](std::size_t offset, std::span<const double> block) {
            for (const double value : block) {
                sums[offset] = value + (offset % run < inner ? 0 : sums[offset - inner]);
                ++offset;
            }
        });
    }));
}

} // namespace lathe::array
