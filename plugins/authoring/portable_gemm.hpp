// Lathe's own matrix product on OpenCL and CUDA, for plans that build on it.
#pragma once

#include <lathe/compute/module.hpp>

namespace lathe::authoring {

/// Matrices within a buffer. All four count elements; a stride of 0 repeats.
struct Matrices {
    const Buffer* buffer;
    std::size_t first;
    std::size_t row_stride;
    std::size_t column_stride;
    std::size_t batch_stride = 0;
};

/// [m, k] times [k, n], `batch` times over. Any of them may be 0.
struct GemmSize {
    std::size_t m;
    std::size_t n;
    std::size_t k;
    std::size_t batch = 1;
};

enum class Triangle : std::uint8_t { both, lower, upper };

class PortableGemm {
public:
    /// Chooses a tile for products of about this size; any other runs too. f16 and bf16 are summed in f32.
    PortableGemm(const Backend& backend, ElementType type, const GemmSize& typical);

    /// y = alpha * a * b + beta * c, in the `written` part of y. c may be y, and is not read when beta is 0.
    void launch(const Queue& queue, const GemmSize& size, double alpha, const Matrices& a, const Matrices& b,
                double beta, const Matrices& c, const Matrices& y, Triangle written = Triangle::both);
    /// y = a * b.
    void launch(const Queue& queue, const GemmSize& size, const Matrices& a, const Matrices& b, const Matrices& y) {
        launch(queue, size, 1, a, b, 0, a, y);
    }

private:
    /// A kernel, and the block of y that a group of so many items computes.
    struct Tiling {
        Kernel kernel;
        std::size_t rows;
        std::size_t columns;
        std::size_t items;
    };
    [[nodiscard]] static Tiling tiling_for(const Backend& backend, ElementType type, const GemmSize& typical);

    Tiling tiling_;
};

} // namespace lathe::authoring
