// Plans, and result files.
#include "../engine/small_project.hpp"
#include "support/errors.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/benchmark/plan.hpp>
#include <lathe/benchmark/store.hpp>

#include <rapidcheck/gtest.h>

#include <algorithm>

namespace lathe {
namespace {

const HardwareList machine{{{.framework = "native", .name = "CPU", .kind = HardwareKind::cpu},
                            {.framework = "cuda", .name = "GPU", .kind = HardwareKind::gpu},
                            {.framework = "emulator", .name = "Emulator"}}};

Project swept_project() {
    Project project = test::small_project(test::right_body);
    project.text.insert(project.text.find("[[check]]"), "variant.other = { local = [32] }\n");
    project.text += "[sizes]\nn = 1\nm = 2\nshape = [2, 3]\n[params]\nT = ['float', 'double']\n[sweep]\nn = [1, 2]\n";
    return project;
}

std::vector<std::string> names_in(const BenchmarkResult& plan) {
    std::vector<std::string> names(plan.cases.size());
    std::ranges::transform(plan.cases, names.begin(), [&](const BenchmarkCase& planned) {
        return plan.name_of(planned) + " " + plan.devices[planned.device].hardware.id();
    });
    return names;
}

std::string fixture() {
    return test::text_of(test::test_file("core/benchmark/fixtures/format-1.json"));
}

using test::replaced;

TEST(Plan, SweepsEveryVariantOnTheBestDevice) {
    const BenchmarkResult plan = plan_benchmark({.projects = {swept_project()}}, machine);
    EXPECT_EQ(names_in(plan), (std::vector<std::string>{"small n=1 cuda:0", "small/other n=1 cuda:0",
                                                        "small n=2 cuda:0", "small/other n=2 cuda:0"}));
    EXPECT_EQ(plan.experiments.at(0).axis, "n");
    EXPECT_EQ(plan.pending(), 4U);
}

TEST(Plan, TakesDevicesVariantsAndValues) {
    const BenchmarkResult plan =
        plan_benchmark({.projects = {swept_project()},
                        .devices = {"all", "cuda"},
                        .variants = {"other"},
                        .values = {{"n", "2**3"}, {"T", "[float, double]"}, {"m", "5"}, {"shape", "[4, 5]"}}},
                       machine);
    EXPECT_EQ(names_in(plan),
              (std::vector<std::string>{"small/other n=8 T=float native:0", "small/other n=8 T=double native:0",
                                        "small/other n=8 T=float cuda:0", "small/other n=8 T=double cuda:0"}));
    EXPECT_EQ(choices_of(plan.cases[1]).values,
              (std::map<std::string, std::string>{{"T", "'double'"}, {"m", "5"}, {"n", "8"}, {"shape", "[4, 5]"}}));
}

TEST(Plan, RefusesMistakes) {
    const std::vector projects{swept_project()};
    EXPECT_REFUSED(plan_benchmark({.projects = projects, .variants = {"othre"}}, machine), "'other'");
    EXPECT_REFUSED(plan_benchmark({.projects = projects, .devices = {"opencl"}}, machine), "opencl");
    EXPECT_REFUSED(plan_benchmark({.projects = projects, .values = {{"n", "[]"}}}, machine), "given for n");
    EXPECT_REFUSED(
        plan_benchmark({.projects = projects, .values = {{"n", "range(200)"}, {"m", "range(200)"}}}, machine),
        "at most 10,000 cases");
}

TEST(Plan, EveryBuiltInSuiteHasChecksAndASweep) {
    ASSERT_EQ(built_in_suites().size(), 4U);
    for (const BenchmarkSuite& suite : built_in_suites()) {
        const BenchmarkResult plan =
            plan_benchmark({.projects = open_suite(suite.folder), .devices = {"all"}}, machine);
        for (const BenchmarkExperiment& experiment : plan.experiments) {
            EXPECT_FALSE(experiment.axis.empty()) << experiment.path;
            EXPECT_FALSE(parse_experiment(experiment.text, "").checks.empty()) << experiment.path;
        }
    }
}

TEST(Plan, ResumesOnlyTheSameBenchmark) {
    BenchmarkResult earlier = plan_benchmark({.projects = {swept_project()}}, machine);
    earlier.cases[0].state = CaseState::done;
    BenchmarkResult plan = plan_again(earlier, machine);
    EXPECT_EQ(plan.pending(), 4U);
    resume(plan, earlier);
    EXPECT_EQ(plan.pending(), 3U);

    plan.experiments[0].sources["k.cl"] += " ";
    EXPECT_REFUSED(resume(plan, earlier), "sources differ");
    plan = plan_again(earlier, machine, {"native"});
    EXPECT_REFUSED(resume(plan, earlier), "other devices");
    EXPECT_REFUSED(plan_again(earlier, {{machine.devices[0]}}), "name a device");
}

TEST(Plan, ALargeDataFileIsFoundAgainOrNamed) {
    const ScratchDirectory folder;
    Project project = test::small_project(test::right_body);
    project.path = folder.path() / "small.lathe.toml";
    project.text = replaced(project.text, "fill = 'uniform(1, 2)'", "file = 'x.bin'");
    write_file(folder.path() / "x.bin", {std::string(2U << 20U, 'a')});
    const BenchmarkExperiment kept = plan_benchmark({.projects = {project}}, machine).experiments.at(0);
    EXPECT_FALSE(kept.data.at("x.bin").contents);
    EXPECT_EQ(bundle_of(kept).data.at("x.bin").size(), 2U << 20U);
    write_file(folder.path() / "x.bin", {std::string(2U << 20U, 'b')});
    EXPECT_REFUSED(bundle_of(kept), "has changed");
    std::filesystem::remove(folder.path() / "x.bin");
    EXPECT_REFUSED(bundle_of(kept), "reads x.bin");
}

TEST(ResultFile, FormatOneIsRead) {
    const BenchmarkResult result = decode_benchmark(fixture());
    ASSERT_EQ(result.cases.size(), 2U);
    const BenchmarkCase& first = result.cases[0];
    EXPECT_EQ(result.name_of(first), "saxpy n=1000");
    EXPECT_EQ(first.status, Status::correct);
    EXPECT_EQ(first.bytes, 12000);
    EXPECT_EQ(first.precision, "f32");
    EXPECT_EQ(first.checks.at(0).against, "2.5 * x + y");
    EXPECT_EQ(first.cold.rounds.size(), 3U);
    EXPECT_EQ(first.cold.stop, StopReason::time);
    EXPECT_EQ(result.cases[1].state, CaseState::skipped);
    EXPECT_EQ(result.devices.at(0).hardware.id(), "native:0");
    EXPECT_CONTAINS(result.experiments.at(0).sources.at("saxpy.cpp"), "a * x[i] + y[i]");
    EXPECT_EQ(encode_benchmark(decode_benchmark(test::as_windows_saves(fixture()))), encode_benchmark(result));
}

TEST(ResultFile, DamageAndNewerFormatsAreRefused) {
    EXPECT_REFUSED(decode_benchmark(replaced(fixture(), "\"format\": 1", "\"format\": 2")), "update Lathe");
    EXPECT_REFUSED(decode_benchmark("{\"format\": 1}"), "no result of");
    EXPECT_REFUSED(decode_benchmark(fixture().substr(0, 900)), "damaged");
    EXPECT_REFUSED(decode_benchmark(replaced(fixture(), "\"experiment\":0", "\"experiment\":1")), "not there");
    EXPECT_REFUSED(decode_benchmark(replaced(fixture(), "\"rounds\":[", "\"rounds\":[1,")), "do not add up");
    EXPECT_REFUSED(decode_benchmark(replaced(fixture(), "\"samples_ms\":[", "\"samples_ms\":[-")), "no time");
    EXPECT_REFUSED(decode_benchmark(std::string(100'000, '[')), "nest at most");
}

TEST(ResultFile, TwoThatBeginTogetherGetTwoNames) {
    const std::filesystem::path first = new_benchmark_path("blas");
    const std::filesystem::path second = new_benchmark_path("blas");
    EXPECT_NE(first, second);
    write_file(second, {fixture()});
    EXPECT_EQ(stored_benchmarks(), std::vector{second});
}

RC_GTEST_PROP(ResultFile, FilesComeBackByteForByte, (const std::string& bytes)) {
    const BenchmarkResult result{
        .experiments = {{.text = bytes, .sources = {{"k.cl", bytes}}, .data = {{"x", {"id", bytes.size(), bytes}}}}}};
    const BenchmarkExperiment read = decode_benchmark(encode_benchmark(result)).experiments.at(0);
    RC_ASSERT(read.text == bytes && read.sources.at("k.cl") == bytes && *read.data.at("x").contents == bytes);
}

RC_GTEST_PROP(ResultFile, AChangedByteIsRefusedOrLeavesAUsableResult, ()) {
    std::string text = fixture();
    text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
        *rc::gen::elementOf(std::string("019-e.,\"[]{}\\"));
    try {
        const BenchmarkResult result = decode_benchmark(text);
        for (const BenchmarkCase& measured : result.cases) {
            RC_ASSERT(measured.device < result.devices.size() && measured.experiment < result.experiments.size());
            RC_ASSERT(measured.cold.round_medians().size() == measured.cold.rounds.size());
        }
    } catch (const Error& error) {
        RC_ASSERT(error.category() == ErrorCategory::input);
    }
}

} // namespace
} // namespace lathe
