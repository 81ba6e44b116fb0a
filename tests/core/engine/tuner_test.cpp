// Tuning on real devices. Most parameters are kernel arguments here, so that few variants are compiled.
#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/base/files.hpp>
#include <lathe/engine/tuner.hpp>
#include <lathe/experiment/tuning_space.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
namespace {

using namespace std::chrono_literals;

constexpr const char* body = R"(
#if BROKEN
    this does not compile;
#endif
    if (i < n) {
        for (int round = 0; round < spin; ++round) y[i] = round;
        if (fault != 5 || i != 3) y[i] = FACTOR * x[i] + (fault == 1 && i == 777);
    }
    if (fault == 2 && i == n) y[i] = 0;
    if (fault == 3) y[i + (1L << 44)] = 0;
    while (fault == 4) y[0] = 0;
)";

/// y should become 2 x. SPIN makes it slow. FAULT 1 makes an element wrong, 2 writes past the end, 3 crashes, 4 never
/// ends, and 5 leaves an element unwritten.
Project faulty(const std::string& spin, const std::string& fault = "[0]", const std::string& rest = "") {
    return {
        "/nowhere/faulty.lathe.toml",
        fmt::format(R"toml(format = 1
restrictions = ["BROKEN + (FAULT > 0) <= 1", "SPIN == 0 or BROKEN + FAULT == 0"]
[params]
SPIN = {{ values = {}, define = false }}
FAULT = {{ values = {}, define = false }}
BROKEN = [0]
[tensors]
x = {{ type = "f32", shape = [1000], fill = "uniform(1, 2)" }}
y = {{ type = "f32", shape = [1000] }}
[[step]]
source = "k.cl"
args = ["x", "y", 1000, "SPIN", "FAULT"]
global = [1024]
local = [64]
on.native = {{ source = "k.cpp" }}
{})toml",
                    spin, fault, rest),
        {{"k.h", "#define FACTOR 2\n"},
         {"k.cl", fmt::format("#include <lathe/portable.h>\n#include \"k.h\"\nKERNEL void k(GLOBAL const float* x, "
                              "GLOBAL volatile float* y, int n, int spin, int fault) {{ long i = GLOBAL_ID(0); {} }}",
                              body)},
         {"k.cpp", fmt::format("#include \"k.h\"\nextern \"C\" void k(const float* x, volatile float* y, int n, int "
                               "spin, int fault) {{ for (long i = 0; i < 1024; ++i) {{ {} }} }}",
                               body)}}};
}

constexpr const char* doubling_check = "[[check]]\ntensor = 'y'\nequals = '2 * x'";

std::string winner(const TuningResult& result) {
    return result.best ? result.describe(result.rows[*result.best].point) : "none";
}

const TuningRow& row_of(const TuningResult& result, const std::string& part) {
    const auto found = std::ranges::find_if(
        result.rows, [&](const TuningRow& row) { return result.describe(row.point).find(part) != std::string::npos; });
    return result.rows.at(found - result.rows.begin());
}

std::ptrdiff_t measured(const TuningResult& result) {
    return std::ranges::count(result.rows, false, &TuningRow::resumed);
}

class TunerOnDevice : public test::DeviceTest {};

TEST_P(TunerOnDevice, MakesEachFailureARowAndLetsNoneWin) {
    const TuningResult result = tune({.project = faulty("[2000, 0]", "[0, 1, 2, 3, 4, 5]", doubling_check),
                                      .choices = {hardware().id(), "", {{"BROKEN", "[0, 1]"}}},
                                      .timeouts = {.launch = 1s},
                                      .workers = 2});
    ASSERT_EQ(result.rows.size(), 8U);
    for (const auto& [part, status, message] : {std::tuple{"BROKEN=1", Status::compile_error, "error"},
                                                {"FAULT=1", Status::wrong, "y[777]"},
                                                {"FAULT=2", Status::wrong, "past the end"},
                                                {"FAULT=3", Status::crashed, "k crashed"},
                                                {"FAULT=4", Status::timeout, "endless loop"},
                                                {"FAULT=5", Status::wrong, "written"}}) {
        EXPECT_EQ(label(row_of(result, part).status), label(status)) << part;
        EXPECT_CONTAINS(row_of(result, part).message, message);
    }
    EXPECT_EQ(winner(result), "SPIN=0 FAULT=0 BROKEN=0");
    EXPECT_TRUE(result.confirmed && result.rows[result.default_row.value()].finalist);
}

TEST_P(TunerOnDevice, ChecksLargeOutputsAgainstTheDefaults) {
    Project project = faulty("[0]", "[0, 1, 5]");
    for (int tensor = 0; tensor < 2; ++tensor) {
        project.text.replace(project.text.find("[1000]"), 6, "[4194304], fill = 'uniform(1, 2)'");
    }
    project.text.erase(project.text.find(R"x(, fill = "uniform(1, 2)")x"), 24);
    const TuningResult result = tune({.project = project, .choices = {hardware().id()}});
    EXPECT_EQ(winner(result), "FAULT=0");
    EXPECT_CONTAINS(row_of(result, "FAULT=1").message, "y[777]");
    EXPECT_CONTAINS(row_of(result, "FAULT=5").message, "the default's output");
}

TEST_P(TunerOnDevice, CrownsNothingWhenEveryOutputIsNan) {
    Project project = faulty("[0, -1]");
    project.unsaved["k.h"] = "#define FACTOR y[i]\n";
    const TuningResult result = tune({.project = project, .choices = {hardware().id()}});
    EXPECT_EQ(winner(result), "none");
    EXPECT_CONTAINS(result.rows.at(0).message, "y is all NaN");
}

TEST_P(TunerOnDevice, VariesTemplateArgumentsGeometryAndLocalMemory) {
    const Project project{
        "/nowhere/e.lathe.toml",
        R"(format = 1
[params]
GROUP = { values = [32, 64], define = false }
SIGN = { values = [1, -1], define = false }
[tensors]
x = { type = "f32", shape = [256], fill = "normal" }
y = { type = "f32", shape = [256] }
[[step]]
source = "k.cl"
args = ["x", "y", { local_bytes = "4 * GROUP" }, "SIGN"]
global = [256]
local = ["GROUP"]
on.native = { source = "k.cpp", kernel = "k<SIGN>", args = ["x", "y"] }
on.cuda = { source = "k.cu", kernel = "k<SIGN>", args = ["x", "y"], shared_bytes = "4 * GROUP" }
[[check]]
tensor = "y"
equals = "x")",
        {{"k.cl",
          "kernel void k(global const float* x, global float* y, local float* s, int sign) { s[get_local_id(0)] "
          "= x[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE); y[get_global_id(0)] = sign * s[get_local_id(0)]; }"},
         {"k.cu", "template <int S> __global__ void k(const float* x, float* y) { extern __shared__ float s[]; int i = "
                  "blockIdx.x * blockDim.x + threadIdx.x; s[threadIdx.x] = x[i]; y[i] = S * s[threadIdx.x]; }"},
         {"k.cpp",
          "template <int S> void k(const float* x, float* y) { for (int i = 0; i < 256; ++i) y[i] = S * x[i]; }"}}};
    const TuningResult result = tune({.project = project, .choices = {hardware().id()}});
    ASSERT_EQ(result.rows.size(), 4U);
    for (const TuningRow& row : result.rows) {
        EXPECT_EQ(label(row.status), label(row.point[1] == 0 ? Status::correct : Status::wrong)) << row.message;
    }
}

LATHE_ON_ALL_DEVICES(TunerOnDevice);

class Tuner : public testing::Test {
protected:
    [[nodiscard]] TuningRequest request(Project project) const {
        return {.project = std::move(project), .choices = {"native"}, .store = store.path()};
    }

    ScratchDirectory store;
};

TEST_F(Tuner, MeasuresOnlyWhatIsNewUntilASourceChanges) {
    EXPECT_EQ(measured(tune(request(faulty("[2000, 500]")))), 2);
    const TuningResult again = tune(request(faulty("[2000, 500]")));
    EXPECT_EQ(measured(again), 0);
    EXPECT_TRUE(again.confirmed && winner(again) == "SPIN=500");

    Project project = faulty("[2000, 0, 500]");
    EXPECT_EQ(stored_tuning(request(project)).rows.size(), 2U);
    EXPECT_CONTAINS(stored_tuning(request(project)).notes.back(), "compared with the default's");
    const TuningResult wider = tune(request(project));
    EXPECT_EQ(measured(wider), 1);
    EXPECT_EQ(winner(wider), "SPIN=0");
    project.text = apply_configuration(project, wider.parameters, wider.rows[wider.best.value()].point);
    EXPECT_EQ(measured(tune(request(project))), 0);

    for (const char* file : {"k.cpp", "k.h"}) {
        project.unsaved[file] += "\n";
        EXPECT_EQ(measured(tune(request(project))), 3) << file;
    }
    TuningRequest fresh = request(project);
    fresh.fresh = true;
    EXPECT_EQ(measured(tune(fresh)), 3);
}

TEST_F(Tuner, GoesOnAfterAStop) {
    const TuningRequest wanted = request(faulty("'range(12)'"));
    std::stop_source stop;
    const TuningResult first = tune(wanted, {stop.get_token(), {}, [&](const TuningResult& now) {
                                                 if (now.rows.size() == 3) {
                                                     stop.request_stop();
                                                 }
                                             }});
    EXPECT_TRUE(first.stopped && !first.confirmed);
    ASSERT_LT(first.rows.size(), 12U);
    std::vector<TuningProgress> progress;
    const TuningResult second = tune(wanted, {{}, [&](const TuningProgress& now) { progress.push_back(now); }});
    EXPECT_EQ(measured(second), 12 - std::ssize(first.rows));
    EXPECT_EQ(progress.at(1).done, first.rows.size());
    EXPECT_GE(progress.at(progress.size() - 2).seconds_left, 0);
    EXPECT_EQ(progress.back().stage, TuningProgress::Stage::final);
}

TEST_F(Tuner, KeepsToBudgetsAndCutsTheHopelessShort) {
    TuningRequest wanted = request(faulty("'[0] + list(range(5000, 5020))'"));
    wanted.budget_seconds = 1e-6;
    EXPECT_EQ(tune(wanted).rows.size(), 1U);
    wanted.budget_seconds = 0;
    wanted.search.budget = 4;
    const TuningResult result = tune(wanted);
    EXPECT_EQ(result.rows.size(), 4U);
    EXPECT_TRUE(result.rows.back().cut_short && !result.rows.front().cut_short);
}

TEST_F(Tuner, DropsRowsThatWereCheckedAgainstAWrongDefault) {
    EXPECT_EQ(winner(tune(request(faulty("[0]", "[1, 0]")))), "FAULT=1");
    const TuningResult corrected = tune(request(faulty("[0]", "[0, 1]")));
    EXPECT_EQ(winner(corrected), "FAULT=0");
    EXPECT_EQ(row_of(corrected, "FAULT=1").status, Status::wrong);
}

TEST_F(Tuner, OutlivesADefaultThatFails) {
    const TuningResult result = tune(request(faulty("[0]", "[3, 0]")));
    EXPECT_EQ(winner(result), "FAULT=0");
    EXPECT_CONTAINS(result.notes.back(), "its default fails");
    EXPECT_EQ(summary_of(tune(request(faulty("[0]", "[1, 2]", doubling_check)))), "No winner: 2 configurations failed");
}

TEST_F(Tuner, LimitsCompilingApartAndTriesAgainUnderALongerLimit) {
    TuningRequest wanted = request(faulty("[0]"));
    wanted.project.unsaved["k.h"] += "#include <string>\n"; // So that it is not in the cache.
    wanted.timeouts = {.launch = 100s, .compile = 1ms};
    EXPECT_CONTAINS(tune(wanted).rows.at(0).message, "the compiler, on k.cpp, did not finish within 0.001 s");
    wanted.timeouts = {.launch = 1s};
    EXPECT_EQ(tune(wanted).rows.at(0).message, "");
}

TEST_F(Tuner, RefusesWhatWouldFailEverywhereAndOutlivesABadStore) {
    EXPECT_REFUSED(tune(request(faulty("[1]", "[1]"))), "faulty.lathe.toml:2: no configuration meets");
    TuningRequest wanted = request(faulty("[0]"));
    wanted.choices.device = "opencl:99";
    EXPECT_REFUSED(tune(wanted), "opencl:99");
    write_file(store.path() / "tuning.sqlite", {std::string(5000, 'x')});
    const TuningResult result = tune(request(faulty("[0]")));
    EXPECT_TRUE(result.confirmed);
    EXPECT_CONTAINS(result.notes.at(0), "Results are not kept");
}

} // namespace
} // namespace lathe
