// Evaluates the keys of a kernel step: what to compile, and what to launch it with.
#pragma once

#include "bindings.hpp"

namespace lathe {

[[nodiscard]] KernelChoice choose_kernel(const Bindings& bindings, const StepKeys& keys);

[[nodiscard]] KernelLaunch prepare_launch(const Bindings& bindings, const StepKeys& keys,
                                          const std::vector<std::string>& tensor_names);

} // namespace lathe
