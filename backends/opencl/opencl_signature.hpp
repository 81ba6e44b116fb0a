// Learns OpenCL kernels' parameters from the driver and its compiler.
#pragma once

#include "api.hpp"

#include <lathe/compute/signature.hpp>

#include <functional>

namespace lathe::opencl {

/// Typedefs and structs are left with no element type and no size.
[[nodiscard]] std::vector<KernelInfo> read_kernels(cl_program program, const std::vector<cl_device_id>& devices);

/// Builds the kernels' source with some text after it.
using BuildWithProbe = std::function<Owned<cl_program>(const std::string&)>;

/// Fills in what read_kernels() left, by running a kernel that reports each type's size and what it stands for.
/// Builds nothing when all types are built in. If the probe fails, those parameters are checked by the driver alone.
void resolve_types(std::vector<KernelInfo>& kernels, cl_context context, cl_device_id device,
                   const BuildWithProbe& build);

} // namespace lathe::opencl
