#include "support/errors.hpp"

#include <lathe/base/files.hpp>
#include <lathe/experiment/project.hpp>

namespace lathe {
namespace {

using Names = std::vector<std::string>;

class ProjectTest : public testing::Test {
protected:
    std::filesystem::path write(const std::string& name, std::string_view text) {
        write_file(folder_.path() / name, {text}, Durability::cache);
        return folder_.path() / name;
    }
    Project open(const std::string& text) { return Project::open(write("a/e.lathe.toml", "format = 1\n" + text)); }

private:
    ScratchDirectory folder_;
};

TEST_F(ProjectTest, OpensABareKernel) {
    const std::filesystem::path path = write("my \"k\".cl", "");
    const Project project = Project::open(path);
    EXPECT_TRUE(project.is_bare());
    EXPECT_EQ(project.experiment_path(), path.parent_path() / "my \"k\".lathe.toml");
    EXPECT_EQ(project.parse().steps[0].keys.source->value, "my \"k\".cl");
    EXPECT_REFUSED(Project::open(path.parent_path() / "gone.cl"), "cannot read");
    EXPECT_REFUSED(Project::open(path.parent_path()), "it is a folder");
    EXPECT_EQ(Project::open(write("E.LATHE.TOML", "text")).text, "text");
    EXPECT_REFUSED(Project::open(write("notes.txt", "")), "neither an experiment");
}

TEST_F(ProjectTest, BundlesWhatAnyVariantReads) {
    write("a/k.cl", "#include \"../near.h\"\n#include <far.h>\n#include <absent.h>");
    write("near.h", "on disk");
    write("a/include/far.h", "far");
    write("a/k.ptx", std::string_view("\0binary", 7));
    write("a/x.npy", "elements");
    Project project = open("[tensors]\nx = { file = 'x.npy' }\n[[step]]\nsource = './k.cl'\non.cuda.source = 'k.ptx'\n"
                           "variant.v.options = ['-Iinclude']\nvariant.w.source = 'gone.cl'");
    project.unsaved["../near.h"] = "typed";
    const Bundle bundle = project.bundle();
    EXPECT_EQ(bundle.name, "e.lathe.toml");
    EXPECT_EQ(bundle.sources.size(), 3U);
    EXPECT_EQ(bundle.source("./k.cl", {"-I include"}).headers,
              (std::map<std::string, std::string>{{"../near.h", "typed"}, {"include/far.h", "far"}}));
    EXPECT_EQ(bundle.source("k.ptx", {}).text.size(), 7U);
    EXPECT_EQ(bundle.data.at("x.npy").text(), "elements");
    EXPECT_REFUSED(bundle.source("gone.cl", {}), "gone.cl: there is no such file");
    EXPECT_FALSE(project.bundle(false).data.contains("x.npy"));
}

TEST_F(ProjectTest, KnowsWhichFrameworksCanRunIt) {
    write("a/k.cl", "");
    write("a/k.cpp", "");
    write("a/both.cl", "#include <lathe/portable.h>");
    const Project project =
        open("[[step]]\nsource = 'k.cl'\non.native.source = 'k.cpp'\nvariant.both.source = 'both.cl'\n"
             "variant.op = { op = 'nrm2', inputs = [], outputs = [] }\n"
             "[[step]]\nsource = 'k.cpp'\ndevice = 'native'");
    const auto runnable = [&](std::string_view variant) {
        return runnable_frameworks(project.parse(), project.bundle(), variant, {"opencl", "native", "cuda"});
    };
    EXPECT_EQ(runnable(""), (Names{"native", "opencl"}));
    EXPECT_EQ(runnable("both"), (Names{"cuda", "opencl"}));
    EXPECT_EQ(runnable("op"), (Names{"cuda", "native", "opencl"}));
}

} // namespace
} // namespace lathe
