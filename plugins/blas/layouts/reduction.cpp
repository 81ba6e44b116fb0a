#include "reduction.hpp"

#include "matrix_calls.hpp"

#include <algorithm>

namespace lathe::blas {

using namespace authoring;

std::vector<Pass> Reduction::passes(const std::function<std::size_t(const Lines&)>& share_of) const {
    // Neighbours of one kind are one dimension: kept and reduced ones take turns, and kept ones are at both ends.
    Shape runs{1};
    for (std::size_t d = 0; d < shape.size(); ++d) {
        if (shape[d] != 1 && reduced[d] != (runs.size() % 2 == 0)) {
            runs.push_back(1);
        }
        runs.back() *= shape[d];
    }
    runs.resize(std::max<std::size_t>(runs.size() | 1U, 3), 1);

    std::vector<Pass> all;
    for (auto left = runs.size() / 2; left > 0;) {
        // The longest goes first, which leaves the least for the others. One of length 0 is the last of all.
        std::size_t chosen = 1;
        for (std::size_t d = 3; d < runs.size(); d += 2) {
            chosen = runs[d] > runs[chosen] ? d : chosen;
        }
        const auto axis = runs.begin() + static_cast<std::ptrdiff_t>(chosen);
        Pass pass{{element_count({runs.begin(), axis}), *axis, element_count({axis + 1, runs.end()})},
                  all.empty() || term == Term::largest ? term : Term::value};
        pass.share = share_of(pass.lines);
        pass.pieces = std::max<std::size_t>(divide_up(*axis, pass.share), 1);
        all.push_back(pass);
        *axis = pass.pieces;
        if (pass.pieces == 1) {
            axis[-1] *= axis[1];
            runs.erase(axis, axis + 2);
            --left;
        }
    }
    return all;
}

std::vector<bool> reduced_axes(const OpCall& call) {
    const auto& axes = call.attribute<std::vector<std::int64_t>>("axes");
    std::vector<bool> reduced(call.input(0).shape.size(), axes.empty() && !call.is_on("noop_with_empty_axes"));
    for (const std::int64_t axis : axes) {
        const std::size_t d = axis_index(call.input(0), axis, "each of axes");
        if (reduced[d]) {
            refuse("axes", "name each dimension once", to_string(Attribute(axes)));
        }
        reduced[d] = true;
    }
    return reduced;
}

Reduction reduction_of(std::string_view op, const OpCall& call) {
    const TensorSpec& input = call.input(0);
    if (op == "gemv") {
        const MatrixVector product = gemv_call(call);
        return {Term::product, input.shape, {product.transposed, !product.transposed}, product.alpha, product.beta};
    }
    if (op == "asum" || op == "dot") {
        return {op == "dot" ? Term::product : Term::magnitude, {input.size()}, {true}};
    }
    // The mean of nothing is 0 times infinity: NaN, as in NumPy.
    const double alpha =
        op == "reduce_mean" ? static_cast<double>(call.outputs[0].size()) / static_cast<double>(input.size()) : 1;
    return {op == "reduce_max" ? Term::largest : Term::value, input.shape, reduced_axes(call), alpha};
}

} // namespace lathe::blas
