// One pass of NVRTC.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace lathe::cuda {

struct NvrtcResult {
    bool succeeded = false;
    std::string log;
    std::string ptx;
    std::string cubin;                          ///< Empty for a virtual architecture.
    std::map<std::string, std::string> lowered; ///< The symbol of each name expression.
};

/// A source that does not compile is a result. Throws a framework Error when NVRTC itself fails.
[[nodiscard]] NvrtcResult run_nvrtc(const std::string& text, const std::vector<std::string>& options,
                                    const std::vector<std::string>& name_expressions);

/// 13000 for 13.0.
[[nodiscard]] int nvrtc_version();
/// 90 for sm_90, rising.
[[nodiscard]] std::vector<int> nvrtc_architectures();
/// The folder of the loaded library.
[[nodiscard]] std::string nvrtc_directory();

} // namespace lathe::cuda
