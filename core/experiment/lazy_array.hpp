// Arrays of doubles that are computed a block at a time, so that a chain of arithmetic needs no large temporaries.
#pragma once

#include <lathe/compute/host_tensor.hpp>

#include <algorithm>
#include <array>
#include <functional>

namespace lathe {

/// Copies share their work. Every function throws an input Error that names the shapes.
class LazyArray {
public:
    static constexpr std::size_t block_size = 512;
    /// The most elements that an expression may make out of fewer.
    static constexpr std::size_t max_made_elements = std::size_t{1} << 33U;
    using Block = std::array<double, block_size>;
    /// Writes at most block_size elements, from a row-major offset on.
    using Reader = std::function<void(std::size_t, std::span<double>)>;

    LazyArray(Shape shape, Reader reader);
    explicit LazyArray(const HostTensor& tensor);
    explicit LazyArray(double constant);

    [[nodiscard]] const Shape& shape() const { return shape_; }
    [[nodiscard]] std::size_t size() const { return element_count(shape_); }
    void read(std::size_t offset, std::span<double> to) const { (*reader_)(offset, to); }

    /// Calls `visit(offset, values)` for each block in order.
    template <typename Visit>
    void for_each_block(Visit visit) const {
        Block block;
        for (std::size_t offset = 0, total = size(); offset < total; offset += block_size) {
            const std::span<double> values(block.data(), std::min(block_size, total - offset));
            read(offset, values);
            visit(offset, values);
        }
    }

    /// Every element, as f64.
    [[nodiscard]] HostTensor computed() const;
    [[nodiscard]] LazyArray reshaped(Shape shape) const;
    /// To a shape that this one broadcasts to.
    [[nodiscard]] LazyArray stretched(const Shape& shape) const;
    /// With the dimensions reversed.
    [[nodiscard]] LazyArray transposed() const;

    template <typename Function>
    [[nodiscard]] LazyArray map(Function function) const {
        return {shape_, [input = *this, function](std::size_t offset, std::span<double> to) {
                    input.read(offset, to);
                    std::transform(to.begin(), to.end(), to.begin(), function);
                }};
    }

    /// Broadcasts the two against each other.
    template <typename Function>
    [[nodiscard]] LazyArray zip(const LazyArray& other, Function function) const {
        const Shape shape = common_shape(shape_, other.shape_);
        return {shape,
                [a = stretched(shape), b = other.stretched(shape), function](std::size_t offset, std::span<double> to) {
                    Block right;
                    a.read(offset, to);
                    b.read(offset, std::span(right).first(to.size()));
                    std::transform(to.begin(), to.end(), right.begin(), to.begin(), function);
                }};
    }

    /// Refuses shapes that do not broadcast, or that would multiply to an absurd size.
    [[nodiscard]] static Shape common_shape(const Shape& a, const Shape& b);

private:
    [[nodiscard]] LazyArray strided(const Shape& shape, const Shape& strides) const;

    Shape shape_;
    std::shared_ptr<const Reader> reader_;
    std::optional<HostTensor> stored_; ///< The elements, when they are in memory as f64 already.
};

} // namespace lathe
