#include "lazy_array.hpp"

#include <lathe/base/error.hpp>

#include <fmt/core.h>

namespace lathe {

LazyArray::LazyArray(Shape shape, Reader reader)
    : shape_(std::move(shape)), reader_(std::make_shared<const Reader>(std::move(reader))) {}

LazyArray::LazyArray(const HostTensor& tensor)
    : LazyArray(tensor.shape(), [tensor](std::size_t offset, std::span<double> to) { tensor.widen(offset, to); }) {
    if (tensor.type() == ElementType::f64) {
        stored_ = tensor;
    }
}

LazyArray::LazyArray(double constant)
    : LazyArray({}, [constant](std::size_t, std::span<double> to) { std::ranges::fill(to, constant); }) {}

HostTensor LazyArray::computed() const {
    if (stored_) {
        return stored_->reshaped(shape_);
    }
    return HostTensor::build<double>(shape_, [&](std::span<double> values) {
        for (std::size_t offset = 0; offset < values.size(); offset += block_size) {
            read(offset, values.subspan(offset, std::min(block_size, values.size() - offset)));
        }
    });
}

LazyArray LazyArray::reshaped(Shape shape) const {
    if (element_count(shape) != size()) {
        throw Error(ErrorCategory::input,
                    fmt::format("the shape {} cannot become {}", to_string(shape_), to_string(shape)));
    }
    LazyArray result = *this;
    result.shape_ = std::move(shape);
    return result;
}

LazyArray LazyArray::stretched(const Shape& shape) const {
    if (element_count(shape) == size()) {
        return reshaped(shape);
    }
    if (size() == 1) {
        LazyArray constant(computed().values<double>()[0]);
        constant.shape_ = shape;
        return constant;
    }
    return strided(shape, broadcast_strides(shape_, shape));
}

LazyArray LazyArray::transposed() const {
    const Shape strides = broadcast_strides(shape_, shape_);
    return shape_.size() < 2 ? *this : strided({shape_.rbegin(), shape_.rend()}, {strides.rbegin(), strides.rend()});
}

LazyArray LazyArray::strided(const Shape& shape, const Shape& strides) const {
    return {shape, [source = computed(), shape, strides](std::size_t offset, std::span<double> to) {
                const std::span<const double> values = source.values<double>();
                for (std::size_t done = 0; done < to.size();) {
                    std::size_t at = 0;
                    for (std::size_t axis = shape.size(), rest = offset + done; axis-- > 0; rest /= shape[axis]) {
                        at += rest % shape[axis] * strides[axis];
                    }
                    const std::size_t row_end =
                        std::min(to.size(), done + shape.back() - (offset + done) % shape.back());
                    for (; done < row_end; ++done, at += strides.back()) {
                        to[done] = values[at];
                    }
                }
            }};
}

Shape LazyArray::common_shape(const Shape& a, const Shape& b) {
    const std::optional<Shape> shape = broadcast(a, b);
    if (!shape) {
        throw Error(ErrorCategory::input,
                    fmt::format("the shapes {} and {} do not broadcast", to_string(a), to_string(b)));
    }

    if (element_count(*shape) > std::max({max_made_elements, element_count(a), element_count(b)})) {
        throw Error(ErrorCategory::input,
                    fmt::format("the shapes {} and {} broadcast to {}, which is over 2^33 elements", to_string(a),
                                to_string(b), to_string(*shape)));
    }
    return *shape;
}

} // namespace lathe
