// An unchangeable tensor in host memory: what files hold, references compute and views draw.
#pragma once

#include "shape.hpp"

#include <lathe/base/bytes.hpp>

#include <span>

namespace lathe {

/// Copies share the elements.
class HostTensor {
public:
    /// An empty f32 tensor of shape [0].
    HostTensor() = default;
    /// Throws a tensor Error when `bytes` has the wrong size. Copies them only if they are misaligned.
    HostTensor(TensorSpec spec, Bytes bytes);

    template <Element T>
    [[nodiscard]] static HostTensor from(Shape shape, std::span<const T> values) {
        return {{element_type_of<T>(), std::move(shape)}, Bytes::copy(std::as_bytes(values))};
    }
    /// Lets `fill(std::span<T>)` write every element.
    template <Element T, typename Fill>
    [[nodiscard]] static HostTensor build(Shape shape, Fill&& fill) {
        const std::size_t count = element_count(shape);
        Bytes bytes = Bytes::build(count * sizeof(T), [&](std::span<std::byte> storage) {
            fill(std::span<T>(reinterpret_cast<T*>(storage.data()), count));
        });
        return {{element_type_of<T>(), std::move(shape)}, std::move(bytes)};
    }

    [[nodiscard]] const TensorSpec& spec() const { return spec_; }
    [[nodiscard]] ElementType type() const { return spec_.type; }
    [[nodiscard]] const Shape& shape() const { return spec_.shape; }
    [[nodiscard]] std::size_t size() const { return bytes_.size() / size_of(spec_.type); }
    [[nodiscard]] const Bytes& bytes() const { return bytes_; }

    /// Throws a tensor Error unless T is the element type.
    template <Element T>
    [[nodiscard]] std::span<const T> values() const {
        require_element_type(spec_, element_type_of<T>());
        return {reinterpret_cast<const T*>(bytes_.data()), size()};
    }
    /// The element at a row-major offset.
    [[nodiscard]] Scalar at(std::size_t offset) const;
    /// Widens `to.size()` elements, starting at a row-major offset.
    void widen(std::size_t offset, std::span<double> to) const;
    /// Rounded as by narrow(). Shares the elements when the type is the same.
    [[nodiscard]] HostTensor converted(ElementType type) const;
    [[nodiscard]] HostTensor reshaped(Shape shape) const { return {{spec_.type, std::move(shape)}, bytes_}; }

    static void require_element_type(const TensorSpec& spec, ElementType wanted);

private:
    TensorSpec spec_{ElementType::f32, {0}};
    Bytes bytes_;
};

} // namespace lathe
