// Checks one argument against its parameter, and converts it to what the driver takes.
#pragma once

#include "argument.hpp"

namespace lathe::detail {

/// Room for the widest vector, a double16.
using ConvertedValue = std::array<std::byte, 128>;

/// A converted value is put in `storage`. A tensor's memory is left for the caller, who must acquire it.
/// Throws a program Error that names the parameter, what it takes and what was given.
[[nodiscard]] driver::Argument bind_argument(const Device& device, const KernelInfo& kernel, std::size_t index,
                                             const Argument& argument, ConvertedValue& storage);

} // namespace lathe::detail
