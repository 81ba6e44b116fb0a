#include "sandbox.hpp"

#include <lathe/base/directories.hpp>

#include <cstdlib>

namespace lathe::test {

Sandbox::Sandbox() {
    ::setenv("XDG_DATA_HOME", (home_.path() / "data").c_str(), 1);
    ::setenv("XDG_CACHE_HOME", (home_.path() / "cache").c_str(), 1);
    ::setenv("XDG_CONFIG_HOME", (home_.path() / "config").c_str(), 1);
    ::setenv("POCL_CACHE_DIR", (install_directory() / "tests" / "pocl-cache").c_str(), 0);
    ::setenv("RC_PARAMS", "seed=1 max_success=200", 0);
    ::unsetenv("LATHE_PLUGIN_PATH");
}

std::filesystem::path test_file(const std::filesystem::path& relative) {
    // The override is for test programs that were carried to another machine.
    const std::string moved = environment("LATHE_TESTS_DIRECTORY");
    return std::filesystem::path(moved.empty() ? LATHE_TESTS_DIRECTORY : moved) / relative;
}

} // namespace lathe::test
