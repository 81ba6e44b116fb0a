// Turns an op step into steps that launch copies of the op's portable kernels, for the user to edit.
#pragma once

#include "stage.hpp"

namespace lathe::worker {

struct KernelCopy {
    std::string text;                         ///< The experiment.
    std::map<std::string, std::string> files; ///< The kernels and their headers, all in `folder`.
};

[[nodiscard]] KernelCopy copy_kernels(const JobContext& context, std::size_t step, const std::string& folder);

} // namespace lathe::worker
