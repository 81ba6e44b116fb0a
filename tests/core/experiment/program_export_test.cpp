#include "support/errors.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/process.hpp>
#include <lathe/engine/engine.hpp>
#include <lathe/experiment/program_export.hpp>

namespace lathe {
namespace {

constexpr std::string_view kernel = R"(#include "../shared.h"
#include <far.h>
typedef struct { char on; float gain; } Settings;
kernel void scale(int n, global const float* x, global const int* shift, Settings s, float2 pair, local float* spare,
                  global float* y) {
    size_t i = get_global_id(0);
    if (i < n) y[i] = s.on * s.gain * x[i] * FACTOR + shift[i] + pair.y + NEAR + FAR + sizeof(NOTE);
})";

// The names and the note are ones that would break C++ if they were pasted into it.
constexpr std::string_view experiment = R"x(format = 1
[sizes]
n = 1000
[params]
FACTOR = [3, 4]
NOTE = ['"*/ \" ??x é"']
[tensors]
errno = { type = "f32", shape = ["n"], fill = "uniform(-1, 1)" }
int = { type = "i32", shape = ["n"], fill = "arange" }
y = { type = "f32", shape = ["n"] }
[[step]]
source = "my \"scale\".cl"
options = ["-Iinclude", "-DUNUSED=1"]
args = ["n", "errno", "int", { struct = [{ i8 = 1 }, { f32 = 0.5 }] }, [1, 2.5], { local_bytes = 16 }, "y"]
global = ["n"]
local = [64]
[[step]]
op = "nrm2"
inputs = ["errno"]
outputs = ["length"]
device = "native"
[[step]]
op = "softmax"
inputs = ["errno"]
outputs = ["shares"]
attributes = { axis = 0 }
implementation = "portable"
[[check]]
tensor = "y"
equals = "0.5 * errno * FACTOR + int + 2.5 + 30 + 12"
[[check]]
tensor = "length"
equals = "nrm2(errno)"
)x";

class ProgramExport : public testing::Test {
protected:
    void SetUp() override {
        write_file(root / "shared.h", {"#define NEAR 10"});
        write_file(root / "work/include/far.h", {"#define FAR 20"});
        write_file(root / "work/my \"scale\".cl", {kernel});
        write_file(root / "work/e.lathe.toml", {experiment});
        project = Project::open(root / "work/e.lathe.toml");
    }

    ScratchDirectory folder;
    std::filesystem::path root = folder.path();
    Project project;
};

TEST_F(ProgramExport, BuildsAndRunsWithoutTheOriginals) {
    const lathe::Run run =
        Engine().run({.project = project, .choices = {.device = "opencl", .values = {{"FACTOR", "4"}}}});
    ASSERT_EQ(run.status, Status::correct) << run.message << run.build_log;
    project.unsaved["../shared.h"] = "typed after the run";
    const std::filesystem::path out = root / "out";
    export_program(project, run, out);
    std::filesystem::remove_all(root / "work");
    std::filesystem::remove(root / "shared.h");

    const std::string sanitizers = std::to_array(LATHE_SANITIZE).data();
    const ProgramOutput configured =
        run_program({LATHE_CMAKE, "-G", LATHE_CMAKE_GENERATOR, "-B", "build",
                     "-DLathe_DIR=" + (install_directory() / "lib/cmake/Lathe").string(),
                     "-DCMAKE_CXX_FLAGS=-Wall -Werror" + (sanitizers.empty() ? "" : " -fsanitize=" + sanitizers)},
                    out);
    ASSERT_TRUE(configured.status.succeeded()) << configured.text;
    const ProgramOutput built = run_program({LATHE_CMAKE, "--build", "build"}, out);
    ASSERT_TRUE(built.status.succeeded()) << built.text << read_file(out / "main.cpp").text();
    const ProgramOutput ran = run_program({out / "build/experiment"});
    EXPECT_TRUE(ran.status.succeeded()) << ran.text;
    EXPECT_CONTAINS(ran.text, "y is correct\nlength is correct\n");

    write_file(out / "kernels/shared.h", {"#define NEAR 11"});
    const ProgramOutput broken = run_program({out / "build/experiment"});
    EXPECT_EQ(broken.status.code, 1);
    EXPECT_CONTAINS(broken.text, "elements of y are wrong");
}

TEST_F(ProgramExport, RefusesAFolderInUseAndARunThatNeverLaunched) {
    EXPECT_REFUSED(export_program(project, {}, root), "must be a new or empty folder");
    EXPECT_REFUSED(export_program(project, {}, root / "shared.h"), "must be a new or empty folder");
    EXPECT_REFUSED(export_program(project, {}, root / "new"), "got as far as launching");
    EXPECT_FALSE(std::filesystem::exists(root / "new"));
}

} // namespace
} // namespace lathe
