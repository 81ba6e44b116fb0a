#include "directories.hpp"

#include <dlfcn.h>

#include <cstdlib>

namespace lathe {
namespace fs = std::filesystem;
namespace {

fs::path user_directory(const char* variable, const char* below_home) {
    // The XDG specification says to ignore a relative path.
    const fs::path chosen = environment(variable);
    return (chosen.is_absolute() ? chosen : fs::path("/") / environment("HOME") / below_home) / "lathe";
}

} // namespace

std::string_view version() {
    return LATHE_VERSION;
}

fs::path install_directory() {
    static const fs::path directory = [] {
        Dl_info library{};
        ::dladdr(reinterpret_cast<void*>(&user_directory), &library);
        return fs::weakly_canonical(library.dli_fname).parent_path().parent_path();
    }();
    return directory;
}

fs::path shared_directory() {
    return install_directory() / "share" / "lathe";
}

fs::path data_directory() {
    return user_directory("XDG_DATA_HOME", ".local/share");
}

fs::path cache_directory() {
    return user_directory("XDG_CACHE_HOME", ".cache");
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

} // namespace lathe
