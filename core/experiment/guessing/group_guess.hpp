// Guesses the work-group that a kernel was written for.
#pragma once

#include "kernel_text.hpp"

namespace lathe::guessing {

/// Its rank is the number of dimensions that the kernel asks about.
[[nodiscard]] GroupSize guess_group(const KernelText& text, const KernelInfo& kernel);

} // namespace lathe::guessing
