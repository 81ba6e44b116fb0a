// Cases measured by a real worker.
#include "../engine/small_project.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/benchmark/plan.hpp>
#include <lathe/engine/benchmarking.hpp>

#include <algorithm>
#include <numeric>

namespace lathe {
namespace {

constexpr BenchmarkRule brief{.least_ms = 1, .most_ms = 1};

BenchmarkResult benchmark(Sweep sweep) {
    CaseMeasurer measurer;
    sweep.rule = brief;
    BenchmarkResult result = plan_benchmark(sweep, measurer.devices());
    measurer.describe_devices(result);
    measurer.measure_all(result, {}, [](std::size_t /*index*/) {});
    return result;
}

class Measuring : public test::DeviceTest {};

TEST_P(Measuring, TakesEachRegimeInRoundsAndChecksAKernelThatWorksInPlace) {
    const BenchmarkResult result = benchmark(
        {.projects = {test::small_project("if (i < n) y[i] += x[i];", "ones", "x + y")}, .devices = {hardware().id()}});
    const BenchmarkCase& measured = result.cases.at(0);
    ASSERT_EQ(measured.status, Status::correct) << measured.message;
    for (const Measurement* taken : {&measured.cold, &measured.batch, &measured.warm}) {
        EXPECT_GE(taken->rounds.size(), 3U);
        EXPECT_EQ(std::accumulate(taken->rounds.begin(), taken->rounds.end(), std::size_t{0}),
                  taken->samples_ms.size());
        EXPECT_GT(taken->timing().low, 0);
        EXPECT_NE(taken->stop, StopReason::none);
        EXPECT_EQ(taken->note, ""); // On CUDA, the stream was held.
    }
    EXPECT_GT(measured.batch.passes, 1U);
    EXPECT_EQ(measured.type, "f32");
    EXPECT_EQ(measured.checks.at(0).elements, 1000U);
    const std::vector<Property>& environment = result.devices.at(0).environment;
    const auto throttling = std::ranges::find(environment, "Throttling", &Property::name);
    ASSERT_NE(throttling, environment.end());
    EXPECT_CONTAINS(throttling->value, GetParam() == "cuda" ? "NVML" : "seen");
}

LATHE_ON_ALL_DEVICES(Measuring);

TEST(MeasuringCases, AFailingCaseDoesNotStopTheSweep) {
    Project project = test::small_project("static long calls = 0; if (FAULT == 1) abort(); if (i < n) y[i] = (FAULT == "
                                          "2 && ++calls > 3000 ? 3 : 2) * x[i];");
    project.text.replace(
        project.text.find("[tensors]"), 9,
        "restrictions = ['FAULT != 3']\n[params]\nFAULT = [0]\n[sweep]\nFAULT = [1, 2, 3, 4, 0]\n[tensors]\n"
        "large = { type = 'f32', shape = ['2**44 if FAULT == 4 else 1'], fill = 'zeros' }");
    const BenchmarkResult result = benchmark({.projects = {project}, .devices = {"native"}});
    std::vector<std::string_view> outcomes(result.cases.size());
    std::ranges::transform(result.cases, outcomes.begin(), &BenchmarkCase::outcome);
    ASSERT_EQ(outcomes, (std::vector<std::string_view>{"crashed", "wrong", "skipped", "skipped", "correct"}));
    EXPECT_CONTAINS(result.cases[1].message, "wrong when run again");
    EXPECT_TRUE(result.cases[1].cold.empty());
    EXPECT_CONTAINS(result.cases[2].message, "FAULT != 3");
    EXPECT_CONTAINS(result.cases[3].message, "has room for");
}

TEST(MeasuringCases, ACounterIsNotRunBackToBack) {
    const Project project{"/nowhere/count.lathe.toml",
                          "format = 1\n[tensors]\nnext = { type = 'i32', shape = [1], fill = 'zeros' }\n"
                          "y = { type = 'f32', shape = [1] }\n[[step]]\nsource = 'k.cpp'\nargs = ['next', 'y']\n"
                          "options = ['-ffast-math']\n",
                          {{"k.cpp", "extern \"C\" void k(int* next, float* y) { y[(*next)++] = 1; }"}}};
    const BenchmarkCase measured = benchmark({.projects = {project}}).cases.at(0);
    ASSERT_EQ(measured.status, Status::unchecked) << measured.message;
    EXPECT_FALSE(measured.cold.empty());
    EXPECT_TRUE(measured.batch.empty());
    EXPECT_CONTAINS(measured.batch.note, "next holds integers");
    EXPECT_EQ(measured.precision, "f32, fast math");
}

TEST(MeasuringCases, TurningFastMathOffIsNoFastMath) {
    const Project project{"/nowhere/exact.lathe.toml",
                          "format = 1\n[tensors]\ny = { type = 'f32', shape = [1] }\n[[step]]\nsource = 'k.cpp'\n"
                          "args = ['y']\noptions = ['-fno-fast-math']\n",
                          {{"k.cpp", "extern \"C\" void k(float* y) { y[0] = 1; }"}}};
    EXPECT_EQ(benchmark({.projects = {project}}).cases.at(0).precision, "f32");
}

TEST(MeasuringCases, TheKernelThatHoldsAStreamCompiles) {
    if (compiler_architectures("cuda").empty()) {
        GTEST_SKIP() << "no NVRTC";
    }
    const Source source = Source::from_file(shared_directory() / "kernels/worker/bench/hold.cl");
    const Compilation built = CrossCompiler("cuda", "sm_90").compile(source, {.kernels = {"hold"}});
    EXPECT_EQ(built.kernels.at(0).parameters.size(), 2U);
}

class DISABLED_SlowSuites : public test::DeviceTest {};

TEST_P(DISABLED_SlowSuites, EveryExperimentIsRightAtItsFirstSize) {
    CaseMeasurer measurer;
    for (const BenchmarkSuite& suite : built_in_suites()) {
        const BenchmarkResult plan = plan_benchmark(
            {.projects = open_suite(suite.folder), .devices = {hardware().id()}, .rule = brief}, measurer.devices());
        for (std::size_t index = 0; index < plan.cases.size(); ++index) {
            if (index == 0 || plan.cases[index].experiment != plan.cases[index - 1].experiment) {
                const BenchmarkCase measured = measurer.measure(plan, index);
                EXPECT_EQ(measured.outcome(), "correct") << plan.name_of(measured) << ": " << measured.message;
            }
        }
    }
}

LATHE_ON_ALL_DEVICES(DISABLED_SlowSuites);

} // namespace
} // namespace lathe
