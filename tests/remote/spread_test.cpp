// Work that is spread over several devices of this machine. Two of PoCL's stand for two GPUs.
#include "support/errors.hpp"
#include "support/processes.hpp"
#include "sweep.hpp"

#include <set>

namespace lathe {
namespace {

class Spreading : public testing::Test {
protected:
    void SetUp() override { ::setenv("POCL_DEVICES", "pthread pthread basic", 1); }
    void TearDown() override { ::unsetenv("POCL_DEVICES"); }

    /// PoCL lists the basic one first.
    TuningRequest request{.project = test::sweep_project(10), .choices = {"opencl:1"}, .spread = {.twins = true}};
};

TEST_F(Spreading, AKilledWorkersConfigurationIsHandedOutAgain) {
    const TuningResult result = test::tune_with_loss(request, test::kill_own_workers);
    EXPECT_EQ(test::correct_rows(result), 10);
    EXPECT_TRUE(result.confirmed);
    const std::string notes = test::joined(result.notes);
    for (const char* part : {"handed out again", " on opencl:1, ", " on opencl:2. The final was on opencl:"}) {
        EXPECT_CONTAINS(notes, part);
    }
}

TEST_F(Spreading, ABenchmarksCasesAreSharedAmongLikeDevicesOnly) {
    const BenchmarkResult result = test::bench_with_loss(10, "opencl:1", {.twins = true}, test::kill_own_workers);
    std::set<std::string> used;
    for (const BenchmarkCase& measured : result.cases) {
        used.insert(measured.ran_on.substr(measured.ran_on.find(' ') + 1));
    }
    EXPECT_EQ(used, (std::set<std::string>{"opencl:1", "opencl:2"}));
    EXPECT_EQ(result.devices.size(), 1);
}

TEST_F(Spreading, AFinalWhoseWorkerIsKilledBeginsAgain) {
    request.project = test::sweep_project(2);
    bool killed = false;
    const auto in_the_final = [&](const TuningProgress& progress) {
        if (progress.stage == TuningProgress::Stage::final && !std::exchange(killed, true)) {
            EXPECT_FALSE(test::own_workers().empty());
            test::kill_own_workers();
        }
    };
    const TuningResult result = tune(request, {.on_progress = in_the_final});
    EXPECT_TRUE(killed);
    EXPECT_EQ(test::correct_rows(result), 2);
    EXPECT_TRUE(result.confirmed);
}

TEST_F(Spreading, UnlikeDevicesAreRefused) {
    request.spread = {.others = {"opencl:0"}};
    EXPECT_REFUSED(tune(request), "times from unlike devices are never mixed");
    request.spread = {.others = {"opencl:1"}};
    EXPECT_REFUSED(tune(request), "opencl:1 would be used twice");
}

TEST_F(Spreading, AConfigurationThatKillsItsWorkerGetsThreeTries) {
    const ScratchDirectory folder;
    const std::filesystem::path tries = folder.path() / "tries";
    const Project project{"/nowhere/fatal.lathe.toml",
                          "format = 1\n[params]\nFATAL = { values = [0, 1], define = false }\n[tensors]\n"
                          "y = { type = 'f32', shape = [1] }\n[[step]]\nsource = 'k.cpp'\nargs = ['y', 'FATAL']\n",
                          {{"k.cpp", fmt::format(R"(#include <signal.h>
#include <stdlib.h>
extern "C" void k(float* y, int fatal) {{
    if (fatal && system("echo >>{}") == 0) raise(SIGKILL);
    y[0] = 1;
}})",
                                                 tries.string())}}};
    const TuningResult result = tune({project, {"native"}});
    ASSERT_EQ(result.rows.size(), 2);
    EXPECT_EQ(result.rows[1].status, Status::crashed);
    EXPECT_CONTAINS(result.rows[1].message, "it lost 3 workers");
    EXPECT_EQ(std::filesystem::file_size(tries), 3);
    EXPECT_EQ(result.best, 0);
}

} // namespace
} // namespace lathe
