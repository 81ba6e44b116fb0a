#include "simulators.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/compute/probe.hpp>
#include <lathe/engine/inspecting.hpp>
#include <lathe/inspection/inspector.hpp>

#include <fmt/core.h>

#include <set>
#include <sstream>

namespace lathe {
namespace {

Source source_of(const std::string& name) {
    return Source::from_file(test::test_file("core/inspection/kernels/" + name));
}

SharedTensor filled(std::size_t size) {
    return SharedTensor::from<float>({size}, std::vector(size, 0.5F));
}

/// What each kernel of the corpus gives.
std::map<std::string, LaunchInspection> inspect_corpus(const Backend& backend, const std::string& file,
                                                       const Defines& defines) {
    const Program program = backend.compile(source_of(file), {defines, {inspection_flag}});
    std::map<std::string, LaunchInspection> results;
    for (const KernelInfo& info : program.compilation().kernels) {
        GuardZones zones;
        SharedTensor x = zones.make_tensor("x", {ElementType::f32, {200}});
        SharedTensor y = zones.make_tensor("y", x.spec());
        SharedTensor wide = filled(16384);
        backend.queue().fill(x.write_only(backend.device()).buffer(), 1.0F);
        Poison(ElementType::f32).fill(backend.queue(), y.write_only(backend.device()).buffer());
        Inspector inspector({{0, {"x", x.spec()}}, {1, {"y", y.spec(), true}}, {2, {"wide", wide.spec()}}});
        program.kernel(info.name).launch(backend.queue(),
                                         {.extent = Groups{4}, .group_size = GroupSize{64}, .shared_bytes = 256},
                                         {read(x), read_write(y), read_write(wide), 200});
        results[info.name] = inspector.result();
    }
    return results;
}

using Corpus = test::Simulator;
INSTANTIATE_TEST_SUITE_P(Each, Corpus, testing::Values("emulator", opencl_simulator), test::name_of_parameter);

TEST_P(Corpus, EachFaultIsFoundOnItsLineAndNothingElseIs) {
    std::multiset<std::string> expected;
    std::istringstream lines(source_of(file("corpus")).text);
    int number = 0;
    for (std::string line; ++number, std::getline(lines, line);) {
        if (const std::size_t comment = line.find("; // "); comment != std::string::npos) {
            expected.insert(fmt::format("{} {}", number, line.substr(comment + 5)));
        }
    }
    ASSERT_GE(expected.size(), 25U);

    std::multiset<std::string> found;
    auto results = inspect_corpus(backend(), file("corpus"), {});
    for (const auto& [kernel, result] : results) {
        for (const Finding& finding : result.findings) {
            EXPECT_TRUE(finding.place.file.ends_with(file("corpus"))) << kernel << " " << finding.place.file;
            found.insert(fmt::format("{} {}", finding.place.line, to_string(finding.kind)));
        }
    }
    EXPECT_EQ(found, expected);

    const auto message = [&](const char* kernel) { return results[kernel].findings.at(0).message; };
    EXPECT_EQ(message("no_bounds_test"), "thread 8 of block 3 writes y[200], but y has 200 elements");
    EXPECT_EQ(results["no_bounds_test"].findings.at(0).count, 56U);
    EXPECT_CONTAINS(message("stencil_before_the_start"), "thread 0 of block 0 reads x[-1]");
    EXPECT_CONTAINS(message("tile_too_small"), "writes tile[32], but tile has 32 elements");
    EXPECT_EQ(message("row_too_short"), "thread 7 of block 0 uses the index 7 where the array's length is 7");
    EXPECT_CONTAINS(message("counter_never_cleared"), "atomically updates count, which nothing has written");
    if (is_cuda()) {
        EXPECT_CONTAINS(message("dynamic_shared_too_small"), "writes buffer[64], but buffer has 64 elements");
    }
    EXPECT_CONTAINS(
        message("no_barrier_after_the_load"),
        "thread 31 of block 0 reads tile[32], and thread 32 of block 0 writes it with no barrier between them");
    EXPECT_CONTAINS(message("barrier_in_a_branch"), "only 16 of 64 threads reach this barrier; thread 16 of block 0");
    EXPECT_CONTAINS(message("column_of_a_tile"), "32-way");
    EXPECT_CONTAINS(message("strided_write"), "32 sectors of 32 bytes where 4 would do");
}

TEST_P(Corpus, TheMendedTwinsHaveNoFinding) {
    for (const auto& [kernel, result] : inspect_corpus(backend(), file("corpus"), {{"FIXED", "1"}})) {
        EXPECT_EQ(result.inspected_groups, 4U);
        for (const Finding& finding : result.findings) {
            ADD_FAILURE() << kernel << ": " << finding.message;
        }
    }
}

/// What the kernels of patterns.cu cost, under the names of the GPU's counters.
class Patterns : public test::Simulator {
protected:
    using Counters = std::map<std::string, double>;

    void launch(const Program& program, const std::string& name) {
        const bool square = name.starts_with("transpose");
        program.kernel(name).launch(square ? Items{128, 128} : Items{name == "copy_vectors" ? 4096U : 16384U},
                                    square ? GroupSize{32, 32} : GroupSize{256}, read(x_), read_write(y_));
        program.device().queue().finish();
    }

    LaunchInspection inspected(const std::string& name, InspectionLimits limits = {}) {
        Inspector inspector({{0, {"x", x_.spec()}}, {1, {"y", y_.spec()}}}, limits);
        launch(simulated(), name);
        return inspector.result();
    }

    Counters predicted(const std::string& name) {
        Counters counters{{"bank_conflicts", 0}};
        for (const AccessFigures& figures : inspected(name).figures) {
            if (figures.space == MemorySpace::shared) {
                counters["bank_conflicts"] += static_cast<double>(figures.cost - figures.ideal);
            } else {
                counters[figures.kind == AccessKind::read ? "load_sectors_per_request" : "store_sectors_per_request"] =
                    static_cast<double>(figures.cost) / static_cast<double>(figures.requests);
            }
        }
        return counters;
    }

    static Program simulated() { return backend().compile(source_of(file("patterns")), {.flags = {inspection_flag}}); }

private:
    SharedTensor x_ = filled(16384);
    SharedTensor y_ = filled(16384);
};
INSTANTIATE_TEST_SUITE_P(Each, Patterns, testing::Values("emulator", opencl_simulator), test::name_of_parameter);

TEST_P(Patterns, CostWhatTheTextbookSays) {
    const auto costs = [](double loads, double stores, double conflicts) {
        return Counters{
            {"load_sectors_per_request", loads}, {"store_sectors_per_request", stores}, {"bank_conflicts", conflicts}};
    };
    EXPECT_EQ(predicted("transpose_naive"), costs(4, 32, 0));
    EXPECT_EQ(predicted("transpose_tiled"), costs(4, 4, 512 * 31));
    EXPECT_EQ(predicted("transpose_padded"), costs(4, 4, 0));
    EXPECT_EQ(predicted("reduce_sequential"), costs(4, 1, 0));
    // Step by step: 4 warps with 2 ways, 2 with 4, and one with 8, 8, 8, 4, 2 and 1. Each reads twice and writes once.
    EXPECT_EQ(predicted("reduce_interleaved"), costs(4, 1, 64 * 3 * (4 + 6 + 7 + 7 + 7 + 3 + 1)));
    EXPECT_EQ(predicted("copy_vectors"), costs(16, 16, 0));
}

TEST_P(Patterns, CostWhatAGpuCounts) {
    const auto gpu = test::hardware_of_kind("cuda");
    if (!gpu) {
        GTEST_SKIP() << "no GPU for cuda";
    }
    const Program real = Backend::open(*gpu).compile(source_of("patterns.cu"));
    for (const KernelInfo& kernel : real.compilation().kernels) {
        CounterReadings readings;
        try {
            readings = read_counters(
                real.device(), [] {}, [&] { launch(real, kernel.name); });
        } catch (const Error& error) {
            ASSERT_TRUE(test::contains(error.what(), "INSUFFICIENT_PRIVILEGES"));
            GTEST_SKIP() << error.what();
        }
        for (const auto& [counter, value] : predicted(kernel.name)) {
            EXPECT_EQ(readings.kernels.at(0).values.at(counter), value) << kernel.name << " " << counter;
        }
    }
}

TEST_P(Patterns, ALargeLaunchIsSampledAndSaysSo) {
    // Interpreting takes the greater part of Oclgrind's budget.
    const LaunchInspection sampled = inspected("reduce_interleaved", {.accesses = is_cuda() ? 20'000U : 400'000U});
    EXPECT_TRUE(4 <= sampled.inspected_groups && sampled.inspected_groups < 20) << sampled.inspected_groups;
    EXPECT_CONTAINS(sampled.notes.at(0), "of 64 blocks were inspected");
    EXPECT_EQ(sampled.findings.at(0).kind, FindingKind::bank_conflict);

    const LaunchInspection stopped = inspected("reduce_interleaved", {.accesses = 100});
    EXPECT_CONTAINS(stopped.notes.at(0), is_cuda() ? "block 0 was stopped after 400 accesses" : "block 0 was stopped");
    EXPECT_TRUE(stopped.cut_short);
    const LaunchInspection forgetful = inspected("transpose_padded", {.record_bytes = 100'000});
    EXPECT_CONTAINS(forgetful.notes.at(0), "races between distant blocks may be missed");
    EXPECT_TRUE(forgetful.findings.empty());
}

TEST(Inspect, TheExamplesHaveNoErrors) {
    for (const std::string name : {"saxpy", "pipeline"}) {
        const Inspection found =
            inspect({Project::open(shared_directory() / "examples" / name / (name + ".lathe.toml"))});
        EXPECT_EQ(found.run.status, Status::unchecked) << name << ": " << found.run.message;
        ASSERT_EQ(found.launches.size(), 1U);
        EXPECT_GT(found.launches[0].accesses, 0U);
    }
}

TEST(Inspect, ALaterStepSeesWhatTheEarlierOnesWrote) {
    const Inspection found =
        inspect({{"/nowhere/two.lathe.toml",
                  R"(format = 1
[tensors]
a = { type = "f32", shape = [2, 32] }
b = { type = "f32", shape = [64] }
[[step]]
source = "k.cu"
kernel = "most"
args = ["a"]
global = [64]
[[step]]
source = "k.cu"
kernel = "all"
args = ["a", "b"]
global = [64]
device = "cuda"
)",
                  {{"k.cu", "__global__ void most(float* a) { if (threadIdx.x != 35) a[threadIdx.x] = 1; }\n"
                            "__global__ void all(const float* a, float* b) { b[threadIdx.x] = a[threadIdx.x]; }"}}}});
    EXPECT_EQ(found.run.status, Status::wrong) << found.run.message;
    ASSERT_EQ(found.launches.size(), 2U);
    EXPECT_TRUE(found.launches[0].findings.empty());
    const Finding& finding = found.launches[1].findings.at(0);
    EXPECT_EQ(fmt::format("{}:{}: {}", finding.place.file, finding.place.line, finding.message),
              "k.cu:2: thread 35 of block 0 reads a[1, 3], which nothing has written");
}

} // namespace
} // namespace lathe
