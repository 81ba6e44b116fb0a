// Stands in for the headers that real .cu files include and NVRTC does not have.
#pragma once

#include <lathe/source/diagnostic.hpp>

#include <filesystem>

namespace lathe::cuda {

/// Keeps every line where it is. The C and C++ libraries' headers become Lathe's small versions for the device.
/// Those of host libraries go. One that is in none of `directories` becomes a warning, since it may well serve
/// only the host's code.
[[nodiscard]] std::string replace_host_headers(std::string_view text,
                                               const std::vector<std::filesystem::path>& directories);

/// Rewords the warnings that replace_host_headers() left. They become errors when the source failed for a name that
/// such a header might have declared.
void explain_missing_headers(std::vector<Diagnostic>& diagnostics);

/// Puts an error first for each library that was left out of `text` and that a failing line in `log` uses.
void explain_left_out_libraries(std::vector<Diagnostic>& diagnostics, std::string_view log, std::string_view text);

} // namespace lathe::cuda
