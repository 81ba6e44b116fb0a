// Describes this machine's processor. Specific to Linux.
#pragma once

#include <lathe/compute/hardware.hpp>

namespace lathe::native {

[[nodiscard]] Hardware describe_cpu();

} // namespace lathe::native
