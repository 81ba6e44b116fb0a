// The OpenCL loader takes in every installed driver, so one that crashes would cost the devices of all. Specific to
// Linux.
#pragma once

#include <lathe/compute/hardware.hpp>

#include <filesystem>

namespace lathe::worker {

/// With this argument, lathe-worker only lists OpenCL's devices, and ends with status 0 when there are any.
inline constexpr std::string_view try_opencl_argument = "--try-opencl";

/// Tries each driver in a process of its own, and points this process's loader at those that work, through files in
/// `folder`. Gives the drivers that fail. Gives none, and changes nothing, when that would leave no device.
[[nodiscard]] std::vector<Unavailable> leave_out_failing_drivers(const std::filesystem::path& folder);

} // namespace lathe::worker
