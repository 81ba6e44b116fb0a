// f64 matrices that can remember how they were computed. A reference that is written with them needs no gradient of
// its own, so no derivation is shared with the implementations.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace lathe::nn {

struct TapeMatrix {
    std::size_t rows;
    std::size_t columns;
    std::vector<double> values;
    std::vector<double> gradients; ///< Empty unless the tape records.
};
using Value = std::shared_ptr<TapeMatrix>;

/// An elementwise function's result, and its derivatives by each argument.
struct Slopes {
    double value;
    double by_first;
    double by_second = 0;
};

class Tape {
public:
    explicit Tape(bool records) : records_(records) {}

    /// Zeros, where `values` ends.
    [[nodiscard]] Value matrix(std::size_t rows, std::size_t columns, std::span<const double> values = {}) const;
    /// The matrix whose first row starts at an offset in `from`. A `row_stride` of 0 repeats it.
    [[nodiscard]] Value part(const Value& from, std::size_t first, std::size_t row_stride, std::size_t rows,
                             std::size_t columns);
    /// The other way. Each element of `to` may be put once, before it is read.
    void put(const Value& from, const Value& to, std::size_t first, std::size_t row_stride);
    /// a * transpose(b).
    [[nodiscard]] Value product(const Value& a, const Value& b);
    [[nodiscard]] Value each(const Value& a, const Value& b, Slopes (*function)(double, double));
    /// `a` where `takes_first(row, column)`, and `b` elsewhere.
    [[nodiscard]] Value either(const std::function<bool(std::size_t, std::size_t)>& takes_first, const Value& a,
                               const Value& b);

    /// Carries the gradients that the results have been given back to all that they were computed from.
    void rewind();

private:
    void record(std::function<void()> backward);

    bool records_;
    std::vector<std::function<void()>> backward_;
};

} // namespace lathe::nn
