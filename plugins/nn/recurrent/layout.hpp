// The sizes and options of a call of rnn, lstm, gru or their gradients, which every implementation works from.
#pragma once

#include "kernels/recurrent_step.h"
#include "ops/layouts.hpp"

#include <lathe/compute/op.hpp>

namespace lathe::nn {

/// Places among the inputs, and of their gradients among a gradient op's outputs. Only lstm has the last two.
enum RecurrentInput : std::uint8_t { in_x, in_w, in_r, in_b, in_lengths, in_h, in_c, in_p };
/// Places among the forward op's outputs. Only lstm has the last.
enum RecurrentOutput : std::uint8_t { out_y, out_h, out_c };

/// Its value is the number of gates.
enum class Network : std::uint8_t { rnn = 1, gru = 3, lstm = 4 };

struct RecurrentLayout {
    /// Refuses shapes and attributes that do not fit together.
    explicit RecurrentLayout(const OpCall& call);

    ElementType type;
    Network network;
    std::size_t input_count; ///< Of the forward op. A gradient op has the outputs' gradients after them.
    bool is_gradient;
    bool batch_first;
    bool skips_input;
    bool is_reverse;
    bool linear_before_reset;
    bool input_forget;
    std::size_t directions;
    std::size_t layers = 1;
    std::size_t steps = 0;
    std::size_t batch = 0;
    std::size_t features = 0;
    std::size_t hidden = 0;
    unsigned relu = 0; ///< A bit for each direction.
    double clip;       ///< 0 for none.
    double dropout;
    std::uint64_t seed;

    [[nodiscard]] std::size_t gates() const { return static_cast<std::size_t>(network); }
    [[nodiscard]] std::size_t gate_width() const { return gates() * hidden; }
    /// The elements of all sequences.
    [[nodiscard]] std::size_t rows() const { return steps * batch; }
    /// What a layer hands to the next for each row: both directions side by side.
    [[nodiscard]] std::size_t output_width() const { return directions * hidden; }
    [[nodiscard]] std::size_t input_width(std::size_t layer) const { return layer == 0 ? features : output_width(); }
    /// Where a layer's weights start in W. For `layers`, how many columns W has.
    [[nodiscard]] std::size_t first_column(std::size_t layer) const;
    [[nodiscard]] bool drops() const { return dropout > 0 && layers > 1; }
    [[nodiscard]] Dropping dropping() const { return {seed, dropout}; }
    [[nodiscard]] bool is_empty() const { return rows() == 0 || features == 0 || hidden == 0; }
    [[nodiscard]] double flops() const;

    [[nodiscard]] Shape y_shape() const;
    [[nodiscard]] Shape state_shape() const;
    [[nodiscard]] Strides y_strides() const;
    /// Of the initial and final states, whose directions count through the layers.
    [[nodiscard]] Strides state_strides() const;
    /// Of a matrix that has the rows of X, in the same order, and in each row `width` elements for each direction.
    [[nodiscard]] Strides row_strides(std::size_t first, std::size_t width) const;

private:
    void read_sizes(const OpCall& call);
    void require_operands(const OpCall& call) const;
    void read_activations(const OpCall& call);
};

} // namespace lathe::nn
