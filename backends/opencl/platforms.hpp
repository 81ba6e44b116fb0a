// Starts the OpenCL drivers and finds their devices. Specific to Linux.
#pragma once

#include "api.hpp"

namespace lathe::opencl {

/// The devices of all platforms. Throws a framework Error that says why when there is none.
[[nodiscard]] std::vector<cl_device_id> find_devices();

} // namespace lathe::opencl
