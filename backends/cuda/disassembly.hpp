// Shows a CUDA compilation's code.
#pragma once

#include <lathe/compute/compilation.hpp>

namespace lathe::cuda {

/// The commands to try for one of the toolkit's programs: from PATH, from CUDA_HOME, and from the usual place.
[[nodiscard]] std::vector<std::string> toolkit_programs(const std::string& name);

/// The PTX if there is any, and the SASS if there is a cubin and nvdisasm is installed.
[[nodiscard]] std::vector<Assembly> disassemble(const Compilation& compilation);

} // namespace lathe::cuda
