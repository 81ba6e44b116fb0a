// Checks and assembles PTX with the toolkit's ptxas, for a GPU that need not be there.
#pragma once

#include <lathe/compute/driver.hpp>

namespace lathe::cuda {

/// Throws CompileError, a program Error for a binary that is not PTX, and a framework Error without ptxas.
[[nodiscard]] Compilation assemble_ptx(const driver::Unit& unit, const std::string& architecture);

} // namespace lathe::cuda
