// Every op that adds up or compares along axes, as a list of passes that each reduce one axis.
#pragma once

#include <lathe/authoring/shape_rules.hpp>

#include <array>

namespace lathe::blas {

/// What the first pass takes of each element. A product is with the second input, which runs along the line.
enum class Term : std::uint8_t { value, magnitude, product, largest };

/// [outer, length, inner] becomes [outer, pieces, inner].
struct Pass {
    authoring::Lines lines;
    Term term = Term::value;
    std::size_t share = 1; ///< Elements of a line in each piece.
    std::size_t pieces = 1;
};

/// output = alpha * the reduced first input + beta * the third.
struct Reduction {
    Term term = Term::value;
    Shape shape;               ///< Of the first input.
    std::vector<bool> reduced; ///< For each of its dimensions.
    double alpha = 1;
    double beta = 0;

    /// At least one. `share_of` says how much of a line a piece should take, which is at least 2.
    [[nodiscard]] std::vector<Pass> passes(const std::function<std::size_t(const authoring::Lines&)>& share_of) const;
};

/// For each dimension of the input of reduce_sum and its kin, whether it is reduced. Refuses bad axes.
[[nodiscard]] std::vector<bool> reduced_axes(const OpCall& call);

inline constexpr std::array reducing_ops{"reduce_sum", "reduce_mean", "reduce_max", "asum", "dot", "gemv"};
/// `op` is one of those.
[[nodiscard]] Reduction reduction_of(std::string_view op, const OpCall& call);

} // namespace lathe::blas
