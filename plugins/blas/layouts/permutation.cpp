#include "permutation.hpp"

#include <lathe/authoring/shape_rules.hpp>

#include <algorithm>
#include <numeric>

namespace lathe::blas {

Shape permutation_of(const OpCall& call) {
    const auto& given = call.attribute<std::vector<std::int64_t>>("perm");
    Shape reversed(call.input(0).shape.size());
    std::iota(reversed.rbegin(), reversed.rend(), std::size_t{0});
    if (given.empty()) {
        return reversed;
    }
    Shape perm(given.begin(), given.end());
    if (!std::is_permutation(perm.begin(), perm.end(), reversed.begin(), reversed.end())) {
        authoring::refuse("perm", "list each dimension of " + to_string(call.input(0)) + " once, counting from 0",
                          to_string(Attribute(given)));
    }
    return perm;
}

std::vector<Axis> moving_axes(const OpCall& call) {
    const Shape& shape = call.input(0).shape;
    const Shape strides = broadcast_strides(shape, shape);
    std::vector<Axis> axes;
    for (const std::size_t d : permutation_of(call)) {
        if (shape[d] == 1) {
            continue;
        }
        if (!axes.empty() && axes.back().input_stride == shape[d] * strides[d]) {
            axes.back() = {axes.back().extent * shape[d], strides[d]};
        } else {
            axes.push_back({shape[d], strides[d]});
        }
    }
    std::size_t stride = 1;
    for (std::size_t d = axes.size(); d-- > 0;) {
        axes[d].output_stride = stride;
        stride *= axes[d].extent;
    }
    return axes;
}

Planes::Planes(std::vector<Axis> axes) : columns{1, 1, 1}, batch(std::move(axes)) {
    const auto contiguous =
        std::find_if(batch.begin(), batch.end(), [](const Axis& axis) { return axis.input_stride == 1; });
    if (contiguous != batch.end()) {
        columns = *contiguous;
        batch.erase(contiguous);
    }
    if (!batch.empty()) {
        rows = batch.back();
        batch.pop_back();
    }
}

std::size_t Planes::count() const {
    return std::accumulate(batch.begin(), batch.end(), std::size_t{1},
                           [](std::size_t product, const Axis& axis) { return product * axis.extent; });
}

} // namespace lathe::blas
