// Catches writes outside a tensor, by surrounding each of its copies with memory that must not change.
#pragma once

#include <lathe/compute/shared_tensor.hpp>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace lathe {

struct Overrun {
    std::string tensor;
    std::int64_t first = 0;   ///< The nearest element written: negative before the tensor, its size or more after it.
    std::size_t elements = 0; ///< How many were written on that side.
    std::size_t size = 0;     ///< The tensor's own elements.
};

/// "wrote 61 elements past the end of y, first y[1000003]".
[[nodiscard]] std::string to_string(const Overrun& overrun);

class GuardZones {
public:
    static constexpr std::size_t zone_bytes = std::size_t{128} << 10U;

    GuardZones();

    /// An unwritten tensor with a zone before and after each of its copies.
    [[nodiscard]] SharedTensor make_tensor(const std::string& name, TensorSpec spec);
    /// Waits for the devices, and reads every zone.
    [[nodiscard]] std::vector<Overrun> inspect() const;

private:
    struct Allocation;
    std::shared_ptr<std::vector<Allocation>> allocations_;
};

} // namespace lathe
