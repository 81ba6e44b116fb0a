#include "broadcasting.hpp"

#include <lathe/authoring/shape_rules.hpp>

namespace lathe::blas {

Broadcasting::Broadcasting(const OpCall& call) {
    const std::optional<Shape> shape = broadcast(call.input(0).shape, call.input(1).shape);
    if (!shape) {
        authoring::refuse("B", "broadcast with A, " + to_string(call.input(0)), to_string(call.input(1)));
    }
    output = {call.type(), *shape};
    const Shape a = broadcast_strides(call.input(0).shape, *shape);
    const Shape b = broadcast_strides(call.input(1).shape, *shape);
    for (std::size_t d = shape->size(); d-- > 0;) {
        if ((*shape)[d] == 1) {
            continue;
        }
        if (!outer.empty() && a[d] == outer.back().a_stride * outer.back().extent &&
            b[d] == outer.back().b_stride * outer.back().extent) {
            outer.back().extent *= (*shape)[d];
        } else {
            outer.push_back({(*shape)[d], a[d], b[d]});
        }
    }
    if (!outer.empty()) {
        row = outer.front();
        outer.erase(outer.begin());
    }
}

std::pair<std::size_t, std::size_t> Broadcasting::start_of(std::size_t row_index) const {
    std::pair<std::size_t, std::size_t> start;
    for (const BroadcastAxis& axis : outer) {
        start.first += row_index % axis.extent * axis.a_stride;
        start.second += row_index % axis.extent * axis.b_stride;
        row_index /= axis.extent;
    }
    return start;
}

} // namespace lathe::blas
