// How much memory this machine has.
#pragma once

#include <cstdint>
#include <filesystem>

namespace lathe {

/// In bytes.
[[nodiscard]] std::uint64_t installed_memory();
/// Less in a container that has a limit.
[[nodiscard]] std::uint64_t usable_memory(const std::filesystem::path& limit_file = "/sys/fs/cgroup/memory.max");

} // namespace lathe
