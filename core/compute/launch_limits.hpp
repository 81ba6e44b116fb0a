// Turns a Geometry into what a driver launches, refusing what breaks a limit of the device or the kernel.
#pragma once

#include "driver.hpp"

namespace lathe::detail {

/// `local_bytes` is what the arguments ask for. The result has no arguments yet.
[[nodiscard]] driver::Launch plan_launch(const Hardware& hardware, const KernelInfo& kernel, const Geometry& geometry,
                                         std::size_t local_bytes);

} // namespace lathe::detail
