// What changed between the sources of two runs, as a unified diff.
#pragma once

#include <string>

namespace lathe {
struct Run;
}

namespace lathe::ui {

/// Kernels, headers and the experiment. Each file opens with a line that starts with neither +, - nor a space. Empty
/// when only line endings differ, or nothing does.
[[nodiscard]] std::string sourceDiff(const Run& before, const Run& after);

} // namespace lathe::ui
