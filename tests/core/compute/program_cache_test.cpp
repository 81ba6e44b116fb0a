#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/compute/program_cache.hpp>

namespace lathe {
namespace {

namespace fs = std::filesystem;

class CacheTest : public test::DeviceTest {
protected:
    void SetUp() override {
        DeviceTest::SetUp();
        fs::remove_all(directory());
    }
    static fs::path directory() { return cache_directory() / "programs"; }

    [[nodiscard]] Source source(const std::string& header) const {
        const bool cpp = GetParam() == "native";
        const std::string head =
            cpp ? "extern \"C\" void k(int* y)" : "#include <lathe/portable.h>\nKERNEL void k(GLOBAL int* y)";
        return {cpp ? Language::cpp : Language::portable,
                "#warning kept\n#include \"v.h\"\n" + head + " { y[0] = V + W; }",
                "k",
                {{"v.h", header}}};
    }

    /// What the kernel computes, and whether it came from the cache.
    [[nodiscard]] std::pair<int, bool> run(const std::string& header,
                                           const CompileOptions& options = {{{"W", "0"}}}) const {
        const Program program = backend().compile(source(header), options);
        SharedTensor y(ElementType::i32, {1});
        program.kernel().launch(Items{1}, GroupSize{1}, write_only(y));
        EXPECT_CONTAINS(program.compilation().log, "kept");
        return {y.read<int>()[0], program.compilation().from_cache};
    }
};

TEST_P(CacheTest, IsKeyedOnHeadersDefinesAndOptions) {
    EXPECT_EQ(run("#define V 1"), std::pair(1, false));
    EXPECT_EQ(run("#define V 1"), std::pair(1, true));
    EXPECT_EQ(run("#define V 2"), std::pair(2, false));
    EXPECT_EQ(run("#define V 2", {{{"W", "10"}}}), std::pair(12, false));
    const char* fast = GetParam() == "native" ? "-ffast-math"
                       : GetParam() == "cuda" ? "--use_fast_math"
                                              : "-cl-fast-relaxed-math";
    EXPECT_EQ(run("#define V 2", {{}, {"-DW=10", fast}}), std::pair(12, false));
}

TEST_P(CacheTest, RebuildsADamagedEntry) {
    EXPECT_EQ(run("#define V 1"), std::pair(1, false));
    const fs::path entry = fs::directory_iterator(directory())->path();
    fs::resize_file(entry, fs::file_size(entry) - 100);
    EXPECT_EQ(run("#define V 1"), std::pair(1, false));
    EXPECT_EQ(run("#define V 1"), std::pair(1, true));
}

LATHE_ON_ALL_DEVICES(CacheTest);

TEST(ProgramCache, KeysDifferByCompiler) {
    EXPECT_NE(ProgramCache::key({}, "driver 1"), ProgramCache::key({}, "driver 2"));
}

TEST(ProgramCache, StaysWithinItsQuota) {
    const ScratchDirectory scratch;
    const ProgramCache cache(scratch.path(), 25'000);
    for (const char* key : {"a", "b", "c"}) {
        cache.store(key, {.binaries = {std::string(10'000, 'x')}});
        fs::last_write_time(scratch.path() / key, fs::file_time_type::clock::now() - std::chrono::hours('z' - key[0]));
    }
    EXPECT_FALSE(cache.find("a"));
    EXPECT_TRUE(cache.find("b") && cache.find("c"));
}

TEST(ProgramCache, ReadsFormatOneAndLeavesANewerEntryAlone) {
    const ScratchDirectory scratch;
    const std::string entry(read_file(test::test_file("core/compute/fixtures/program-format-1")).text());
    write_file(scratch.path() / "key", {entry});
    const ProgramCache cache(scratch.path());
    EXPECT_EQ(to_string(cache.find("key").value().kernel("scale")), "scale(float* x)");

    const std::string newer = "lathe-program 2" + entry.substr(std::string_view("lathe-program 1").size());
    write_file(scratch.path() / "key", {newer});
    EXPECT_FALSE(cache.find("key"));
    EXPECT_EQ(read_file(scratch.path() / "key").text(), newer);
}

} // namespace
} // namespace lathe
