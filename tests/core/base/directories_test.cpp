#include <lathe/base/directories.hpp>

#include <gtest/gtest.h>

#include <cstdlib>

namespace lathe {
namespace {

TEST(Directories, TheInstallationIsFoundFromTheLibrary) {
    EXPECT_TRUE(exists(shared_directory() / "include" / "lathe" / "portable.h"));
}

TEST(Directories, TheCacheFollowsXdgUnlessThatIsRelative) {
    const std::string before = environment("XDG_CACHE_HOME");
    ::setenv("XDG_CACHE_HOME", "/somewhere else", 1);
    EXPECT_EQ(cache_directory(), "/somewhere else/lathe");
    ::setenv("XDG_CACHE_HOME", "relative", 1);
    EXPECT_EQ(cache_directory(), std::filesystem::path("/") / environment("HOME") / ".cache" / "lathe");
    ::setenv("XDG_CACHE_HOME", before.c_str(), 1);
}

} // namespace
} // namespace lathe
