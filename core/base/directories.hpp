// Where this copy of Lathe is installed, and where it keeps a user's data. Specific to Linux.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lathe {

[[nodiscard]] std::string_view version();

/// The folder that holds bin/, lib/ and share/: found from this library's own place, so an installation can move.
[[nodiscard]] std::filesystem::path install_directory();
/// share/lathe: examples, kernel headers and the kernels behind ops.
[[nodiscard]] std::filesystem::path shared_directory();
/// $XDG_DATA_HOME/lathe: runs and unsaved edits.
[[nodiscard]] std::filesystem::path data_directory();
/// $XDG_CACHE_HOME/lathe: what can be made again.
[[nodiscard]] std::filesystem::path cache_directory();

/// An environment variable; empty when it is not set.
[[nodiscard]] std::string environment(const char* name);

} // namespace lathe
