// Gets a .cu file through NVRTC as it was found, and learns its kernels' signatures on the way.
#pragma once

#include <lathe/compute/compilation.hpp>

namespace lathe::cuda {

/// `text` is flattened, and includes only headers that NVRTC can find. A source that is all device code, with
/// kernels that are named or plain to see, takes one pass. Host code, or kernels hidden by macros, take more.
/// Throws CompileError.
[[nodiscard]] Compilation build_with_nvrtc(const std::string& text, const std::vector<std::string>& options,
                                           const std::vector<std::string>& kernels);

} // namespace lathe::cuda
