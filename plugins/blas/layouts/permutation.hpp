// A call of transpose, reduced to the fewest axes that move its elements the same way.
#pragma once

#include <lathe/compute/op.hpp>

namespace lathe::blas {

/// The `perm` attribute with its default filled in. Refuses one that is no permutation of the input's dimensions.
[[nodiscard]] Shape permutation_of(const OpCall& call);

/// Strides count elements.
struct Axis {
    std::size_t extent = 1;
    std::size_t input_stride = 0;
    std::size_t output_stride = 0;
};

/// In the output's order, without dimensions of size 1, and with neighbours that stay neighbours joined. So one axis
/// or none is a plain copy.
[[nodiscard]] std::vector<Axis> moving_axes(const OpCall& call);

/// The same movement as a batch of matrices.
struct Planes {
    Axis columns; ///< Contiguous in the input.
    Axis rows;    ///< Contiguous in the output, unless `columns` is.
    std::vector<Axis> batch;

    /// `axes` is what moving_axes() gave.
    explicit Planes(std::vector<Axis> axes);

    [[nodiscard]] std::size_t count() const;
    /// False when whole rows move unchanged.
    [[nodiscard]] bool are_transposed() const { return columns.output_stride != 1; }
};

} // namespace lathe::blas
