// transpose on the CPU: tiles that fit the cache, each turned over in vector registers.
#include "implementations.hpp"
#include "layouts/permutation.hpp"

#include <lathe/authoring/native_loops.hpp>
#include <lathe/authoring/plans.hpp>
#include <lathe/authoring/shape_rules.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

namespace lathe::blas {
namespace {

using namespace authoring;

/// Transposes a square whose rows are 16 bytes, the width of vector that every processor has. Interleaving the upper
/// half of the rows with the lower half, once for each halving of the side, leaves the columns as rows.
template <typename Word, std::size_t... Lane>
void transpose_square(const Word* x, std::size_t x_stride, Word* y, std::size_t y_stride,
                      std::index_sequence<Lane...> /*lanes*/) {
    using Row [[gnu::vector_size(16)]] = Word;
    constexpr std::size_t side = sizeof...(Lane);
    Row rows[side];
    (std::memcpy(&rows[Lane], x + Lane * x_stride, sizeof(Row)), ...);
    for (std::size_t left = side; left > 1; left /= 2) {
        Row mixed[side];
        for (std::size_t i = 0; i < side / 2; ++i) {
            const Row upper = rows[i];
            const Row lower = rows[i + side / 2];
            mixed[2 * i] = __builtin_shufflevector(upper, lower, (Lane / 2 + Lane % 2 * side)...);
            mixed[2 * i + 1] = __builtin_shufflevector(upper, lower, (side / 2 + Lane / 2 + Lane % 2 * side)...);
        }
        ((rows[Lane] = mixed[Lane]), ...);
    }
    (std::memcpy(y + Lane * y_stride, &rows[Lane], sizeof(Row)), ...);
}

template <typename Word>
LATHE_VECTORISED void transpose_tile(const Word* x, std::size_t x_stride, Word* y, std::size_t y_stride,
                                     std::size_t rows, std::size_t columns) {
    constexpr std::size_t side = 16 / sizeof(Word);
    const std::size_t square_rows = rows / side * side;
    const std::size_t square_columns = columns / side * side;
    for (std::size_t column = 0; column < square_columns; column += side) {
        for (std::size_t row = 0; row < square_rows; row += side) {
            transpose_square(x + row * x_stride + column, x_stride, y + column * y_stride + row, y_stride,
                             std::make_index_sequence<side>());
        }
    }
    for (std::size_t column = square_rows == rows ? square_columns : 0; column < columns; ++column) {
        for (std::size_t row = column < square_columns ? square_rows : 0; row < rows; ++row) {
            y[column * y_stride + row] = x[row * x_stride + column];
        }
    }
}

template <typename Word>
void copy_rows(const Word* x, std::size_t x_stride, Word* y, std::size_t y_stride, std::size_t rows,
               std::size_t columns) {
    for (std::size_t row = 0; row < rows; ++row) {
        std::copy_n(x + row * x_stride, columns, y + row * y_stride);
    }
}

template <typename Word>
class NativeTranspose final : public Plan {
public:
    explicit NativeTranspose(const OpCall& call) : planes_(moving_axes(call)), size_(call.input(0).size()) {
        // A tile keeps its area when the matrix is thin.
        const std::size_t rows = std::clamp<std::size_t>(planes_.rows.extent, 1, side);
        const std::size_t widest = planes_.are_transposed() ? side * side / rows : side * side;
        tile_columns_ = std::clamp<std::size_t>(planes_.columns.extent, 1, widest);
        tile_rows_ = side * side / tile_columns_;
    }

    void run(const Queue& /*queue*/, Buffers inputs, Buffers outputs) override {
        const Word* const x = elements<Word>(*inputs[0]);
        Word* const y = elements<Word>(*outputs[0]);
        const std::size_t across = divide_up(planes_.columns.extent, tile_columns_);
        const std::size_t down = divide_up(planes_.rows.extent, tile_rows_);
        const std::size_t tiles = planes_.count() * across * down;
#pragma omp parallel for if (size_ >= parallel_elements)
        for (std::size_t tile = 0; tile < tiles; ++tile) {
            move_tile(x, y, tile / down / across, tile % down * tile_rows_, tile / down % across * tile_columns_);
        }
    }

private:
    static constexpr std::size_t side = 64;

    void move_tile(const Word* x, Word* y, std::size_t plane, std::size_t row, std::size_t column) const {
        const auto advance = [&](const Axis& axis, std::size_t steps) {
            x += steps * axis.input_stride;
            y += steps * axis.output_stride;
        };
        for (std::size_t d = planes_.batch.size(); d-- > 0;) {
            advance(planes_.batch[d], plane % planes_.batch[d].extent);
            plane /= planes_.batch[d].extent;
        }
        advance(planes_.rows, row);
        advance(planes_.columns, column);
        const std::size_t rows = std::min(tile_rows_, planes_.rows.extent - row);
        const std::size_t columns = std::min(tile_columns_, planes_.columns.extent - column);
        const std::size_t x_stride = planes_.rows.input_stride;
        if (!planes_.are_transposed()) {
            copy_rows(x, x_stride, y, planes_.rows.output_stride, rows, columns);
        } else if (x_stride <= side || rows < side / 4) {
            transpose_tile(x, x_stride, y, planes_.columns.output_stride, rows, columns);
        } else {
            // Many rows that lie far apart evict one another from the cache, so each is read just once, whole.
            std::array<Word, side * side> packed;
            copy_rows(x, x_stride, packed.data(), columns, rows, columns);
            transpose_tile(packed.data(), columns, y, planes_.columns.output_stride, rows, columns);
        }
    }

    Planes planes_;
    std::size_t size_;
    std::size_t tile_rows_ = 0;
    std::size_t tile_columns_ = 0;
};

std::unique_ptr<Plan> plan_transpose(const Backend& /*backend*/, const OpCall& call) {
    switch (size_of(call.type())) {
    case 1:
        return std::make_unique<NativeTranspose<std::uint8_t>>(call);
    case 2:
        return std::make_unique<NativeTranspose<std::uint16_t>>(call);
    case 4:
        return std::make_unique<NativeTranspose<std::uint32_t>>(call);
    default:
        return std::make_unique<NativeTranspose<std::uint64_t>>(call);
    }
}

} // namespace

void add_native_transpose(Contribution& contribution) {
    contribution.implementations.push_back({"transpose", "openmp", "native", 0, refuses_nothing, plan_transpose});
}

} // namespace lathe::blas
