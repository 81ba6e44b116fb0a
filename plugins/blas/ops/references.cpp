#include "references.hpp"

#include "layouts/matrix_calls.hpp"
#include "layouts/permutation.hpp"

#include <lathe/authoring/plans.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <limits>

namespace lathe::blas {
namespace {

using authoring::tabulate;
using authoring::values_of;

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const Matrix> matrix(const double* values, std::size_t rows, std::size_t columns) {
    return {values, static_cast<Eigen::Index>(rows), static_cast<Eigen::Index>(columns)};
}

/// y[m, n] = a[m, k] * b[k, n].
void multiply(const double* a, const double* b, double* y, std::size_t m, std::size_t n, std::size_t k) {
    Eigen::Map<Matrix>(y, static_cast<Eigen::Index>(m), static_cast<Eigen::Index>(n)).noalias() =
        matrix(a, m, k) * matrix(b, k, n);
}

/// A tensor of `shape` whose element at an index is the one at index * strides in `from`.
HostTensor gather(const HostTensor& from, const Shape& shape, const Shape& strides) {
    const std::span<const double> values = from.values<double>();
    return HostTensor::build<double>(shape, [&](std::span<double> to) {
        double* element = to.data();
        walk(shape, strides, [&](std::size_t offset) { *element++ = values[offset]; });
    });
}

HostTensor transposed_if(bool flag, const HostTensor& x) {
    return !flag ? x : gather(x, {x.shape()[1], x.shape()[0]}, {1, x.shape()[1]});
}

/// The first element of the matrix of `x` that a place in a broadcast batch uses.
const double* matrix_at(const HostTensor& x, const Shape& place) {
    const std::size_t batch_rank = std::max<std::size_t>(x.shape().size(), 2) - 2;
    const Shape strides = broadcast_strides(x.shape(), x.shape());
    std::size_t offset = 0;
    for (std::size_t d = 0; d < batch_rank; ++d) {
        offset += x.shape()[d] == 1 ? 0 : place[place.size() - batch_rank + d] * strides[d];
    }
    return x.values<double>().data() + offset;
}

/// alpha * sums + beta * y.
std::vector<HostTensor> with_addend(const MatrixVector& product, const std::vector<double>& sums,
                                    const ReferenceInputs& inputs) {
    return {tabulate({sums.size()}, [&, y = values_of(inputs, 2)](std::size_t i) {
        return product.alpha * sums[i] + (product.beta == 0 ? 0 : product.beta * y[i]);
    })};
}

} // namespace

HostTensor stretched(const HostTensor& x, const Shape& shape) {
    return x.shape() == shape ? x : gather(x, shape, broadcast_strides(x.shape(), shape));
}

std::vector<HostTensor> gemv_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const MatrixVector product = gemv_call(call);
    const HostTensor a = transposed_if(product.transposed, *inputs[0]);
    std::vector<double> sums(product.outputs());
    multiply(a.values<double>().data(), values_of(inputs, 1).data(), sums.data(), sums.size(), 1, product.inputs());
    return with_addend(product, sums, inputs);
}

std::vector<HostTensor> gbmv_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const MatrixVector product = gbmv_call(call);
    const std::span<const double> band = values_of(inputs, 0);
    const std::span<const double> x = values_of(inputs, 1);
    std::vector<double> sums(product.outputs());
    for (std::size_t i = 0; i < product.m; ++i) {
        for (std::size_t j = i - std::min(i, product.below); j < product.n && j <= i + product.above; ++j) {
            sums[product.transposed ? j : i] +=
                band[i * product.band_width() + product.below + j - i] * x[product.transposed ? i : j];
        }
    }
    return with_addend(product, sums, inputs);
}

std::vector<HostTensor> ger_reference(const OpCall& call, const ReferenceInputs& inputs) {
    return {tabulate(call.outputs[0].shape, [alpha = call.attribute<double>("alpha"), x = values_of(inputs, 0),
                                             y = values_of(inputs, 1), a = values_of(inputs, 2)](std::size_t i) {
        return alpha * x[i / y.size()] * y[i % y.size()] + (a.empty() ? 0 : a[i]);
    })};
}

std::vector<HostTensor> syrk_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const RankUpdate update = syrk_call(call);
    const std::size_t n = update.n;
    const HostTensor left = transposed_if(update.transposed, *inputs[0]);
    const HostTensor right = transposed_if(!update.transposed, *inputs[0]);
    std::vector<double> product(n * n);
    multiply(left.values<double>().data(), right.values<double>().data(), product.data(), n, n, update.k);
    return {tabulate({n, n}, [&, c = values_of(inputs, 1)](std::size_t i) {
        const double before = c.empty() ? 0 : c[i];
        const bool is_computed = update.lower ? i % n <= i / n : i % n >= i / n;
        return is_computed ? update.alpha * product[i] + (update.beta == 0 ? 0 : update.beta * before) : before;
    })};
}

std::vector<HostTensor> trsm_reference(const OpCall& call, const ReferenceInputs& inputs) {
    if (call.outputs[0].size() == 0) {
        return {HostTensor::from<double>(call.outputs[0].shape, {})};
    }
    // X * A = B is A' * X' = B'.
    const Solve solve = trsm_call(call);
    const bool flipped = solve.transposed == solve.left;
    const HostTensor a = transposed_if(flipped, *inputs[0]);
    const HostTensor b = transposed_if(!solve.left, *inputs[1]);
    Matrix triangle = matrix(a.values<double>().data(), solve.order(), solve.order());
    if (solve.unit_diagonal) {
        triangle.diagonal().setOnes();
    }
    Matrix x = solve.alpha * matrix(b.values<double>().data(), b.shape()[0], b.shape()[1]);
    // Reversing the order of the unknowns makes an upper triangle a lower one.
    const bool is_upper = solve.lower == flipped;
    if (is_upper) {
        triangle.reverseInPlace();
        x.colwise().reverseInPlace();
    }
    triangle.triangularView<Eigen::Lower>().solveInPlace(x);
    if (is_upper) {
        x.colwise().reverseInPlace();
    }
    return {transposed_if(!solve.left, HostTensor::from<double>(b.shape(), std::span(x.data(), b.size())))};
}

std::vector<HostTensor> gemm_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const HostTensor a = transposed_if(call.is_on("transA"), *inputs[0]);
    const HostTensor b = transposed_if(call.is_on("transB"), *inputs[1]);
    const double alpha = call.attribute<double>("alpha");
    const double beta = call.attribute<double>("beta");
    const Shape& shape = call.outputs[0].shape;
    return {HostTensor::build<double>(shape, [&](std::span<double> y) {
        multiply(a.values<double>().data(), b.values<double>().data(), y.data(), shape[0], shape[1], a.shape()[1]);
        std::transform(y.begin(), y.end(), y.begin(), [&](double sum) { return alpha * sum; });
        if (inputs[2] && beta != 0) {
            const HostTensor c = stretched(*inputs[2], shape);
            std::transform(y.begin(), y.end(), c.values<double>().begin(), y.begin(),
                           [&](double product, double addend) { return product + beta * addend; });
        }
    })};
}

std::vector<HostTensor> matmul_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const HostTensor& a = *inputs[0];
    const HostTensor& b = *inputs[1];
    Shape batch = call.outputs[0].shape;
    const auto take_last = [&](bool is_matrix) {
        const std::size_t extent = is_matrix ? batch.back() : 1;
        batch.resize(batch.size() - (is_matrix ? 1 : 0));
        return extent;
    };
    const std::size_t n = take_last(b.shape().size() > 1);
    const std::size_t m = take_last(a.shape().size() > 1);
    return {HostTensor::build<double>(call.outputs[0].shape, [&](std::span<double> y) {
        for (std::size_t offset = 0; offset < y.size(); offset += m * n) {
            const Shape place = unravel(offset / (m * n), batch);
            multiply(matrix_at(a, place), matrix_at(b, place), y.data() + offset, m, n, a.shape().back());
        }
    })};
}

std::vector<HostTensor> nrm2_reference(const OpCall& /*call*/, const ReferenceInputs& inputs) {
    const std::span<const double> values = inputs[0]->values<double>();
    const Eigen::Map<const Eigen::VectorXd> x(values.data(), static_cast<Eigen::Index>(values.size()));
    // stableNorm() can miss a NaN, since it first looks for the largest element.
    const double norm = x.size() == 0 ? 0 : x.hasNaN() ? std::numeric_limits<double>::quiet_NaN() : x.stableNorm();
    return {HostTensor::from<double>({}, std::span(&norm, 1))};
}

std::vector<HostTensor> transpose_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const Shape input_strides = broadcast_strides(inputs[0]->shape(), inputs[0]->shape());
    Shape strides;
    for (const std::size_t d : permutation_of(call)) {
        strides.push_back(input_strides[d]);
    }
    return {gather(*inputs[0], call.outputs[0].shape, strides)};
}

} // namespace lathe::blas
