#include "host_tensor.hpp"

#include <lathe/base/error.hpp>

#include <fmt/core.h>

#include <array>

namespace lathe {

HostTensor::HostTensor(TensorSpec spec, Bytes bytes) : spec_(std::move(spec)), bytes_(std::move(bytes)) {
    if (bytes_.size() != spec_.bytes()) {
        throw Error(ErrorCategory::tensor,
                    fmt::format("a tensor of {} holds {} elements, but {} were given", to_string(spec_), spec_.size(),
                                bytes_.size() / size_of(spec_.type)));
    }
    if (reinterpret_cast<std::uintptr_t>(bytes_.data()) % size_of(spec_.type) != 0) {
        bytes_ = Bytes::copy(bytes_.view());
    }
}

Scalar HostTensor::at(std::size_t offset) const {
    if (offset >= size()) {
        throw Error(ErrorCategory::tensor, fmt::format("element {} is outside {}", offset, to_string(spec_)));
    }
    return load_scalar(type(), bytes_.data() + offset * size_of(type()));
}

void HostTensor::widen(std::size_t offset, std::span<double> to) const {
    if (offset > size() || to.size() > size() - offset) {
        throw Error(ErrorCategory::tensor,
                    fmt::format("{} elements from {} on are outside {}", to.size(), offset, to_string(spec_)));
    }
    lathe::widen(type(), bytes_.data() + offset * size_of(type()), to);
}

HostTensor HostTensor::converted(ElementType type) const {
    if (type == spec_.type) {
        return *this;
    }
    const std::size_t width = size_of(type);
    const bool beyond_double = !is_floating(spec_.type) && !is_floating(type) && size_of(spec_.type) == 8 && width == 8;
    Bytes bytes = Bytes::build(size() * width, [&](std::span<std::byte> to) {
        std::array<double, 1024> block{};
        for (std::size_t offset = 0; offset < size(); offset += block.size()) {
            const auto part = std::span(block).first(std::min(block.size(), size() - offset));
            widen(offset, part);
            narrow(part, type, to.data() + offset * width);
        }
        // Those that fit are stored again, exactly; the others stay saturated.
        for (std::size_t offset = 0; beyond_double && offset < size(); ++offset) {
            static_cast<void>(store_scalar(type, at(offset), to.data() + offset * width));
        }
    });
    return {{type, shape()}, std::move(bytes)};
}

void HostTensor::require_element_type(const TensorSpec& spec, ElementType wanted) {
    if (spec.type != wanted) {
        throw Error(ErrorCategory::tensor,
                    fmt::format("a tensor of {} cannot be accessed as {}", to_string(spec), to_string(wanted)));
    }
}

} // namespace lathe
