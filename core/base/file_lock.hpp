// Lets processes take turns at changing a stored file. Specific to POSIX.
#pragma once

#include "files.hpp"

namespace lathe {

/// Waits for the lock, which lasts until the descriptor closes or the process dies. Creates the file and its folders.
/// Throws a storage Error.
[[nodiscard]] Descriptor lock_file(const std::filesystem::path& path);

} // namespace lathe
