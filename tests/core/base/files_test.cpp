#include "support/errors.hpp"

#include <lathe/base/files.hpp>
#include <lathe/base/host_memory.hpp>

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

namespace lathe {
namespace {

namespace fs = std::filesystem;

class Files : public testing::Test {
protected:
    [[nodiscard]] fs::path at(const char* name) const { return folder_.path() / name; }
    [[nodiscard]] std::ptrdiff_t file_count() const { return std::distance(fs::directory_iterator(at("")), {}); }

private:
    ScratchDirectory folder_;
};

TEST_F(Files, WritingJoinsThePartsAndCreatesFolders) {
    write_file(at("a b/c/file"), {"one", std::string_view("\0", 1), "two"});
    EXPECT_EQ(read_file(at("a b/c/file")).text(), std::string_view("one\0two", 7));
    EXPECT_EQ(map_file(at("a b/c/file")).slice(4, 3).text(), "two");
    write_file(at("empty"), {});
    EXPECT_EQ(map_file(at("empty")).size(), 0U);
}

TEST_F(Files, WritingFollowsALinkAndKeepsPermissions) {
    write_file(at("real"), {"old"});
    fs::permissions(at("real"), fs::perms::owner_all);
    fs::create_symlink("real", at("link"));
    write_file(at("link"), {"new"});
    EXPECT_TRUE(fs::is_symlink(at("link")));
    EXPECT_EQ(read_file(at("real")).text(), "new");
    EXPECT_EQ(fs::status(at("real")).permissions(), fs::perms::owner_all);
}

TEST_F(Files, AWriteThatFailsHalfwayLeavesTheOldFileAndNothingElse) {
    write_file(at("file"), {"old"});
    rlimit before{};
    ::getrlimit(RLIMIT_FSIZE, &before);
    const rlimit small{4096, before.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    ::setrlimit(RLIMIT_FSIZE, &small);
    const auto refused = test::refuses([&] { write_file(at("file"), {std::string(10'000, 'x')}); }, "cannot write");
    ::setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    EXPECT_TRUE(refused);
    EXPECT_EQ(read_file(at("file")).text(), "old");
    EXPECT_EQ(file_count(), 1);
}

TEST_F(Files, WhatIsNotARegularFileIsRefusedAtOnce) {
    ASSERT_EQ(::mkfifo(at("pipe").c_str(), 0600), 0);
    EXPECT_REFUSED(read_file(at("pipe")), "not a regular file");
    EXPECT_REFUSED(write_file(at("pipe"), {"x"}), "not a regular file");
    EXPECT_REFUSED(read_file(at("")), "it is a folder");
    EXPECT_REFUSED(read_file(at("absent")), at("absent").string());
}

TEST_F(Files, TrimmingRemovesTheLeastRecentlyUsed) {
    int age = 10;
    for (const char* name : {"used", "oldest", "newest"}) {
        write_file(at(name), {"12345"});
        fs::last_write_time(at(name), fs::file_time_type::clock::now() - std::chrono::hours(age--));
    }
    touch_file(at("used"));
    trim_directory(at(""), 10);
    EXPECT_FALSE(fs::exists(at("oldest")));
    EXPECT_EQ(file_count(), 2);
}

TEST_F(Files, AScratchFolderGoesWithItsContents) {
    fs::path path;
    {
        const ScratchDirectory scratch;
        path = scratch.path();
        write_file(path / "deep" / "file", {"x"});
    }
    EXPECT_FALSE(fs::exists(path));
}

TEST(ContentId, IsXxh3) {
    EXPECT_EQ(content_id(""), "99aa06d3014798d86001c324468d497f");
    EXPECT_NE(content_id("a"), content_id("b"));
}

TEST(HostMemory, IsLessUnderAContainersLimit) {
    const ScratchDirectory folder;
    const std::filesystem::path limit = folder.path() / "memory.max";
    EXPECT_EQ(usable_memory(limit), installed_memory());
    write_file(limit, {"max\n"});
    EXPECT_EQ(usable_memory(limit), installed_memory());
    write_file(limit, {"1048576\n"});
    EXPECT_EQ(usable_memory(limit), 1048576U);
}

} // namespace
} // namespace lathe
