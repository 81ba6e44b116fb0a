// Asks an OpenCL device everything about itself.
#pragma once

#include "api.hpp"

#include <lathe/compute/hardware.hpp>

namespace lathe::opencl {

[[nodiscard]] Hardware describe_device(cl_device_id device);

} // namespace lathe::opencl
