// A built source, and the launching of its kernels: blocks are spread over the cores.
#pragma once

#include <lathe/compute/driver.hpp>

namespace lathe::emulator {

[[nodiscard]] std::unique_ptr<driver::Program> load_program(std::string binary);

/// How many blocks run at a time.
[[nodiscard]] std::size_t host_threads();

} // namespace lathe::emulator
