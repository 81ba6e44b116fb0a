#include "product.hpp"

#include <lathe/authoring/shape_rules.hpp>

#include <fmt/core.h>

#include <climits>
#include <utility>

namespace lathe::blas {
namespace {

using authoring::refuse;

/// The dimensions before a matrix's two.
Shape batch_of(const Shape& shape) {
    return shape.size() <= 2 ? Shape{} : Shape(shape.begin(), shape.end() - 2);
}

/// Makes the longest run that the last dimensions of `batch` allow, and leaves the others to count the runs.
void cut_into_runs(Product& product, const Shape& batch, const Shape& a_strides, const Shape& b_strides) {
    Offsets& step = product.step;
    std::size_t rank = batch.size();
    for (; rank > 0; --rank) {
        const std::size_t a = a_strides[rank - 1] * product.m * product.k;
        const std::size_t b = b_strides[rank - 1] * product.k * product.n;
        if (product.run_length == 1) {
            step = {a, b, product.m * product.n};
        } else if (batch[rank - 1] != 1 && (a != step.a * product.run_length || b != step.b * product.run_length)) {
            break;
        }
        product.run_length *= batch[rank - 1];
    }
    for (std::size_t d = 0; d < rank; ++d) {
        product.runs.push_back(batch[d]);
        product.a_run_strides.push_back(a_strides[d] * product.m * product.k);
        product.b_run_strides.push_back(b_strides[d] * product.k * product.n);
    }
    // Matrices of A that follow one another and share one B are a single tall matrix, which multiplies faster.
    if (step.b == 0 && step.a == product.m * product.k && product.m * product.run_length <= INT_MAX) {
        product.m *= std::exchange(product.run_length, 1);
    }
}

} // namespace

Offsets Product::start(std::size_t run, std::size_t place) const {
    Offsets offsets{place * step.a, place * step.b, (run * run_length + place) * m * n};
    for (std::size_t d = runs.size(); d-- > 0; run /= runs[d]) {
        offsets.a += run % runs[d] * a_run_strides[d];
        offsets.b += run % runs[d] * b_run_strides[d];
    }
    return offsets;
}

Product gemm_product(const OpCall& call) {
    const TensorSpec& a = call.input(0);
    const TensorSpec& b = call.input(1);
    if (a.shape.size() != 2 || b.shape.size() != 2) {
        refuse(a.shape.size() != 2 ? "A" : "B", "be a matrix", to_string(a.shape.size() != 2 ? a : b));
    }
    Product product{.transpose_a = call.is_on("transA"),
                    .transpose_b = call.is_on("transB"),
                    .allows_tf32 = call.is_on(tf32_attribute),
                    .alpha = call.attribute<double>("alpha")};
    product.m = a.shape[product.transpose_a ? 1 : 0];
    product.k = a.shape[product.transpose_a ? 0 : 1];
    product.n = b.shape[product.transpose_b ? 0 : 1];
    product.output = {a.type, {product.m, product.n}};
    if (b.shape[product.transpose_b ? 1 : 0] != product.k) {
        refuse("B",
               fmt::format("have {} {} to match the {} of A, {}", product.k, product.transpose_b ? "columns" : "rows",
                           product.transpose_a ? "rows" : "columns", to_string(a)),
               to_string(b));
    }
    if (const std::optional<TensorSpec>& c = call.inputs.at(2)) {
        if (broadcast(c->shape, product.output.shape) != product.output.shape) {
            refuse("C", "broadcast to the product's shape " + to_string(product.output.shape), to_string(*c));
        }
        const Shape strides = broadcast_strides(c->shape, product.output.shape);
        product.c_row_stride = strides[0];
        product.c_column_stride = strides[1];
        product.beta = call.attribute<double>("beta");
    }
    return product;
}

Product matmul_product(const OpCall& call) {
    const TensorSpec& a = call.input(0);
    const TensorSpec& b = call.input(1);
    if (a.shape.empty() || b.shape.empty()) {
        refuse(a.shape.empty() ? "A" : "B", "have at least one dimension", to_string(a.shape.empty() ? a : b));
    }
    const bool a_is_vector = a.shape.size() == 1;
    const bool b_is_vector = b.shape.size() == 1;
    Product product{.m = a_is_vector ? 1 : a.shape.rbegin()[1],
                    .n = b_is_vector ? 1 : b.shape.back(),
                    .k = a.shape.back(),
                    .allows_tf32 = call.is_on(tf32_attribute)};
    if (b.shape.rbegin()[b_is_vector ? 0 : 1] != product.k) {
        refuse("B",
               fmt::format("have {} {} to match the last dimension of A, {}", product.k,
                           b_is_vector ? "elements" : "rows", to_string(a)),
               to_string(b));
    }
    const std::optional<Shape> batch = broadcast(batch_of(a.shape), batch_of(b.shape));
    if (!batch) {
        refuse("B", fmt::format("have leading dimensions that broadcast with those of A, {}", to_string(a)),
               to_string(b));
    }
    product.output = {a.type, *batch};
    if (!a_is_vector) {
        product.output.shape.push_back(product.m);
    }
    if (!b_is_vector) {
        product.output.shape.push_back(product.n);
    }
    cut_into_runs(product, *batch, broadcast_strides(batch_of(a.shape), *batch),
                  broadcast_strides(batch_of(b.shape), *batch));
    return product;
}

} // namespace lathe::blas
