// Loads cubins, fat binaries and PTX as CUDA modules.
#pragma once

#include "api.hpp"

#include <lathe/compute/driver.hpp>

namespace lathe::cuda {

/// Throws CompileError for an image that the driver does not take.
[[nodiscard]] std::unique_ptr<driver::Program> load_program(CUcontext context, const std::string& image);

/// "Compiles" a user's binary: loads it, and asks the driver for its kernels. Their types come from their mangled
/// names; a kernel with C linkage has only its parameters' sizes.
[[nodiscard]] std::unique_ptr<driver::Compiler> make_binary_compiler(CUcontext context, const Hardware& hardware);

} // namespace lathe::cuda
