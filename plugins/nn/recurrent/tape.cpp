#include "tape.hpp"

#include "layers/reference_product.hpp"

#include <algorithm>

namespace lathe::nn {
namespace {

/// Calls `visit(offset in the part, offset in the whole)`.
template <typename Visit>
void for_each_place(const TapeMatrix& part, std::size_t first, std::size_t row_stride, const Visit& visit) {
    for (std::size_t row = 0; row < part.rows; ++row) {
        for (std::size_t column = 0; column < part.columns; ++column) {
            visit(row * part.columns + column, first + row * row_stride + column);
        }
    }
}

} // namespace

Value Tape::matrix(std::size_t rows, std::size_t columns, std::span<const double> values) const {
    Value made = std::make_shared<TapeMatrix>(TapeMatrix{rows, columns, {values.begin(), values.end()}});
    made->values.resize(rows * columns);
    made->gradients.resize(records_ ? rows * columns : 0);
    return made;
}

Value Tape::part(const Value& from, std::size_t first, std::size_t row_stride, std::size_t rows, std::size_t columns) {
    Value y = matrix(rows, columns);
    for_each_place(*y, first, row_stride,
                   [&](std::size_t own, std::size_t whole) { y->values[own] = from->values[whole]; });
    record([=] {
        for_each_place(*y, first, row_stride,
                       [&](std::size_t own, std::size_t whole) { from->gradients[whole] += y->gradients[own]; });
    });
    return y;
}

void Tape::put(const Value& from, const Value& to, std::size_t first, std::size_t row_stride) {
    for_each_place(*from, first, row_stride,
                   [&](std::size_t own, std::size_t whole) { to->values[whole] = from->values[own]; });
    record([=] {
        for_each_place(*from, first, row_stride,
                       [&](std::size_t own, std::size_t whole) { from->gradients[own] += to->gradients[whole]; });
    });
}

Value Tape::product(const Value& a, const Value& b) {
    const std::size_t m = a->rows;
    const std::size_t n = b->rows;
    const std::size_t k = a->columns;
    Value y = matrix(m, n);
    add_product(m, n, k, {a->values.data(), k}, {b->values.data(), 1, k}, {y->values.data(), n});
    record([=] {
        add_product(m, k, n, {y->gradients.data(), n}, {b->values.data(), k}, {a->gradients.data(), k});
        add_product(n, k, m, {y->gradients.data(), 1, n}, {a->values.data(), k}, {b->gradients.data(), k});
    });
    return y;
}

Value Tape::each(const Value& a, const Value& b, Slopes (*function)(double, double)) {
    Value y = matrix(a->rows, a->columns);
    std::ranges::transform(a->values, b->values, y->values.begin(),
                           [&](double first, double second) { return function(first, second).value; });
    record([=] {
        for (std::size_t i = 0; i < y->values.size(); ++i) {
            const Slopes slopes = function(a->values[i], b->values[i]);
            a->gradients[i] += y->gradients[i] * slopes.by_first;
            b->gradients[i] += y->gradients[i] * slopes.by_second;
        }
    });
    return y;
}

Value Tape::either(const std::function<bool(std::size_t, std::size_t)>& takes_first, const Value& a, const Value& b) {
    Value y = matrix(a->rows, a->columns);
    std::vector<bool> firsts(y->values.size());
    for (std::size_t i = 0; i < firsts.size(); ++i) {
        firsts[i] = takes_first(i / y->columns, i % y->columns);
        y->values[i] = (firsts[i] ? a : b)->values[i];
    }
    record([=] {
        for (std::size_t i = 0; i < firsts.size(); ++i) {
            (firsts[i] ? a : b)->gradients[i] += y->gradients[i];
        }
    });
    return y;
}

void Tape::record(std::function<void()> backward) {
    if (records_) {
        backward_.push_back(std::move(backward));
    }
}

void Tape::rewind() {
    for (; !backward_.empty(); backward_.pop_back()) {
        backward_.back()();
    }
}

} // namespace lathe::nn
