#include "host_memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace lathe {

std::uint64_t installed_memory() {
    return static_cast<std::uint64_t>(::sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
}

std::uint64_t usable_memory(const std::filesystem::path& limit_file) {
    std::uint64_t limit = 0;
    return std::ifstream(limit_file) >> limit ? std::min(installed_memory(), limit) : installed_memory();
}

} // namespace lathe
