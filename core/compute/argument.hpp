// One argument of a kernel. It refers to what it was made from, so it is for passing straight to a launch.
#pragma once

#include "shared_tensor.hpp"

#include <array>
#include <variant>

namespace lathe {

struct TensorArgument {
    SharedTensor* tensor;
    Access access;
};

[[nodiscard]] inline TensorArgument read(const SharedTensor& tensor) {
    return {const_cast<SharedTensor*>(&tensor), Access::read}; // Access::read never changes its values.
}
[[nodiscard]] inline TensorArgument read_write(SharedTensor& tensor) {
    return {&tensor, Access::read_write};
}
[[nodiscard]] inline TensorArgument write_only(SharedTensor& tensor) {
    return {&tensor, Access::write_only};
}

/// For a pointer to local memory: how much each group gets.
struct LocalBytes {
    std::size_t bytes;
};

/// A struct, or any value that is to be passed as it is. Only its size is checked.
struct RawValue {
    std::span<const std::byte> bytes;
};

template <typename T>
[[nodiscard]] RawValue by_value(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    return {std::as_bytes(std::span(&value, 1))};
}

/// A scalar or a vector's lanes, converted to the declared type at launch, or refused if they do not fit.
struct Numbers {
    ElementType type;
    const void* values;
    std::size_t count;
};

class Argument {
public:
    using Value = std::variant<const Buffer*, TensorArgument, Numbers, RawValue, LocalBytes>;

    Argument(const Buffer& buffer) : value_(&buffer) {}
    Argument(TensorArgument tensor) : value_(tensor) {}
    Argument(Numbers numbers) : value_(numbers) {}
    Argument(RawValue raw) : value_(raw) {}
    Argument(LocalBytes local) : value_(local) {}
    template <Element T>
    Argument(const T& scalar) : value_(Numbers{element_type_of<T>(), &scalar, 1}) {}
    template <Element T, std::size_t Lanes>
    Argument(const std::array<T, Lanes>& lanes) : value_(Numbers{element_type_of<T>(), lanes.data(), Lanes}) {}

    [[nodiscard]] const Value& value() const { return value_; }

private:
    Value value_;
};

} // namespace lathe
