// Asks a CUDA device everything about itself.
#pragma once

#include "api.hpp"

#include <lathe/compute/hardware.hpp>

namespace lathe::cuda {

[[nodiscard]] Hardware describe_device(CUdevice device);

} // namespace lathe::cuda
