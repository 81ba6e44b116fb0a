// The ops that work element by element, on the CPU. An output may be the input that its description allows.
#include "implementations.hpp"
#include "layouts/broadcasting.hpp"

#include <lathe/authoring/native_loops.hpp>

namespace lathe::blas {
namespace {

using namespace authoring;

template <typename Operator>
void add_arithmetic(Contribution& contribution, const std::string& name) {
    add_native(contribution, name, []<typename T>(T, const OpCall& call) {
        return plan_from([layout = Broadcasting(call)](const Queue&, Buffers inputs, Buffers outputs) {
            for_row_parts(
                layout.output.size(), layout.row.extent, [&](std::size_t row, std::size_t first, std::size_t end) {
                    const auto start = layout.start_of(row);
                    const T* const a = elements<T>(inputs[0]) + start.first;
                    const T* const b = elements<T>(inputs[1]) + start.second;
                    T* const c = elements<T>(outputs[0]) + row * layout.row.extent;
                    if (layout.row.b_stride == 0) {
                        for_range(first, end, [=, right = *b](std::size_t i) { c[i] = Operator()(a[i], right); });
                    } else if (layout.row.a_stride == 0) {
                        for_range(first, end, [=, left = *a](std::size_t i) { c[i] = Operator()(left, b[i]); });
                    } else {
                        for_range(first, end, [=](std::size_t i) { c[i] = Operator()(a[i], b[i]); });
                    }
                });
        });
    });
}

void add_ger(Contribution& contribution) {
    add_native(contribution, "ger", []<typename T>(T, const OpCall& call) {
        return plan_from(
            [size = call.outputs[0].size(), width = call.input(1).size(),
             alpha = static_cast<T>(call.attribute<double>("alpha"))](const Queue&, Buffers inputs, Buffers outputs) {
                for_row_parts(size, width, [&](std::size_t row, std::size_t first, std::size_t end) {
                    const T factor = alpha * elements<T>(inputs[0])[row];
                    const T* const y = elements<T>(inputs[1]);
                    T* const out = elements<T>(outputs[0]) + row * width;
                    if (inputs[2] == nullptr) {
                        for_range(first, end, [=](std::size_t i) { out[i] = factor * y[i]; });
                    } else {
                        for_range(first, end, [=, a = elements<T>(inputs[2]) + row * width](std::size_t i) {
                            out[i] = factor * y[i] + a[i];
                        });
                    }
                });
            });
    });
}

/// `body(alpha, x, y, x_out, y_out)` works on one element. With one input or output, both names stand for it.
template <typename Body>
void add_vector_op(Contribution& contribution, const std::string& name, Body body) {
    add_native(contribution, name, [body]<typename T>(T, const OpCall& call) {
        const T alpha = call.attributes.empty() ? 1 : static_cast<T>(call.attribute<double>("alpha"));
        return plan_from([=, size = call.input(0).size()](const Queue&, Buffers inputs, Buffers outputs) {
            for_each_element(size, [=, x = elements<const T>(inputs.front()), y = elements<const T>(inputs.back()),
                                    x_out = elements<T>(outputs.front()), y_out = elements<T>(outputs.back())](
                                       std::size_t i) { body(alpha, x[i], y[i], x_out[i], y_out[i]); });
        });
    });
}

} // namespace

void add_native_elementwise(Contribution& contribution) {
    add_arithmetic<std::plus<>>(contribution, "add");
    add_arithmetic<std::minus<>>(contribution, "sub");
    add_arithmetic<std::multiplies<>>(contribution, "mul");
    add_arithmetic<std::divides<>>(contribution, "div");
    add_ger(contribution);
    add_vector_op(contribution, "axpy", []<typename T>(T alpha, T x, T y, T&, T& y_out) { y_out = alpha * x + y; });
    add_vector_op(contribution, "scal", []<typename T>(T alpha, T x, T, T& x_out, T&) { x_out = alpha * x; });
    add_vector_op(contribution, "copy", []<typename T>(T, T x, T, T&, T& y_out) { y_out = x; });
    add_vector_op(contribution, "swap", []<typename T>(T, T x, T y, T& x_out, T& y_out) {
        x_out = y;
        y_out = x;
    });
}

} // namespace lathe::blas
