// The references of the ops that reduce. Sums are in long double, so that a long one is no less exact than the op's.
#include "layouts/reduction.hpp"
#include "references.hpp"

#include <lathe/authoring/plans.hpp>

#include <cmath>
#include <limits>
#include <numeric>

namespace lathe::blas {
namespace {

using namespace authoring;

template <typename Join>
std::vector<HostTensor> reduced(const OpCall& call, const ReferenceInputs& inputs, long double nothing,
                                const Join& join, long double divisor = 1) {
    const Shape& shape = call.input(0).shape;
    const std::vector<bool> axes = reduced_axes(call);
    Shape kept = shape;
    for (std::size_t d = 0; d < kept.size(); ++d) {
        kept[d] = axes[d] ? 1 : kept[d];
    }
    std::vector<long double> results(element_count(kept), nothing);
    const double* value = values_of(inputs, 0).data();
    walk(shape, broadcast_strides(kept, shape),
         [&](std::size_t offset) { results[offset] = join(results[offset], *value++); });
    return {tabulate(call.outputs[0].shape, [&](std::size_t i) { return static_cast<double>(results[i] / divisor); })};
}

std::vector<HostTensor> scalar(long double value) {
    return {tabulate({}, [value](std::size_t) { return static_cast<double>(value); })};
}

} // namespace

std::vector<HostTensor> reduce_sum_reference(const OpCall& call, const ReferenceInputs& inputs) {
    return reduced(call, inputs, 0, std::plus<>());
}

std::vector<HostTensor> reduce_mean_reference(const OpCall& call, const ReferenceInputs& inputs) {
    const std::size_t count = call.input(0).size() / std::max<std::size_t>(call.outputs[0].size(), 1);
    return reduced(call, inputs, 0, std::plus<>(), static_cast<long double>(count));
}

std::vector<HostTensor> reduce_max_reference(const OpCall& call, const ReferenceInputs& inputs) {
    return reduced(
        call, inputs, -std::numeric_limits<long double>::infinity(),
        [](long double so_far, long double value) { return std::isnan(value) || value > so_far ? value : so_far; });
}

std::vector<HostTensor> asum_reference(const OpCall& /*call*/, const ReferenceInputs& inputs) {
    const std::span<const double> x = values_of(inputs, 0);
    return scalar(
        std::accumulate(x.begin(), x.end(), 0.0L, [](long double sum, double value) { return sum + std::abs(value); }));
}

std::vector<HostTensor> dot_reference(const OpCall& /*call*/, const ReferenceInputs& inputs) {
    const std::span<const double> x = values_of(inputs, 0);
    return scalar(std::inner_product(x.begin(), x.end(), values_of(inputs, 1).begin(), 0.0L));
}

} // namespace lathe::blas
