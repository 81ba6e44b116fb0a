// Peaks: how they are measured and kept, and what they say of a run.
#include "small_project.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/engine/peak_measurement.hpp>
#include <lathe/experiment/explanation.hpp>

#include <rapidcheck.h>

namespace lathe {
namespace {

std::string fixture() {
    return test::text_of(test::test_file("core/engine/fixtures/peaks-format-1.json"));
}

Hardware gpu() {
    return {.framework = "cuda", .name = "GPU", .kind = HardwareKind::gpu, .compute_units = 100, .driver = "CUDA 13.0"};
}

class StoredPeaks : public testing::Test {
protected:
    StoredPeaks() { store.put(gpu(), decode_peaks(fixture())); }

    /// One step that took a millisecond, over tensors of 1 GB.
    static lathe::Run run_of(StepResult step) {
        step.device = "cuda:0";
        step.hardware = gpu();
        step.time.median = step.time.median > 0 ? step.time.median : 1;
        return {.status = Status::correct,
                .steps = {std::move(step)},
                .tensors = {{"x", {{ElementType::f32, {250'000'000}}}}},
                .sources = {{"k.cu", "y[i] = x[i];"}, {"tiles.cu", "wmma::mma_sync(c, a, b, c);"}}};
    }
    [[nodiscard]] std::string said(StepResult step) const { return explain(run_of(std::move(step)), store).sentence; }

    ScratchDirectory folder;
    PeakStore store{folder.path()};
};

TEST_F(StoredPeaks, AreFoundAgainForTheSameDeviceAndDriverOnly) {
    const PeakStore again(folder.path());
    ASSERT_NE(again.find(gpu()), nullptr);
    const Peaks& peaks = *again.find(gpu());
    EXPECT_EQ(peaks.measured_at, 1'790'000'000'000);
    EXPECT_EQ(peaks.bandwidths.at(1).per_second, 2e12);
    EXPECT_EQ(format_peak(Peak::f64, peaks), "25.0 TFLOP/s");
    EXPECT_EQ(format_peak(Peak::launch, peaks), "4.00 µs");
    EXPECT_EQ(format_peak(Peak::tensor_f64, peaks), "not in hardware");
    EXPECT_EQ(format_peak(Peak::download, peaks), "failed");

    Hardware other = gpu();
    other.index = 3;
    EXPECT_NE(again.find(other), nullptr) << "its place in the list does not matter";
    other.driver = "CUDA 13.1";
    EXPECT_EQ(again.find(other), nullptr);
}

TEST_F(StoredPeaks, ANewerFileIsRefusedUntouchedAndADamagedOneReplaced) {
    const std::filesystem::path path = store.path_of(gpu());
    const Peaks peaks = *store.find(gpu());
    write_file(path, {R"({"format": 2})"});
    PeakStore newer(folder.path());
    EXPECT_CONTAINS(explain(run_of({.bytes = 1e9}), newer).advice, "it has format 2");
    EXPECT_REFUSED(newer.put(gpu(), peaks), "update Lathe");
    EXPECT_EQ(read_file(path).text(), R"({"format": 2})");

    for (const std::string& text : {fixture().substr(0, 200), std::string(60'000, '['), std::string(70'000, ' ')}) {
        write_file(path, {text});
        PeakStore damaged(folder.path());
        EXPECT_EQ(damaged.find(gpu()), nullptr);
        EXPECT_CONTAINS(damaged.problem(gpu()), path.string() + ": it is damaged");
        damaged.put(gpu(), peaks);
        EXPECT_NE(PeakStore(folder.path()).find(gpu()), nullptr);
    }
}

TEST_F(StoredPeaks, AChangedFileIsRefusedOrHoldsOnlyMeasurements) {
    EXPECT_TRUE(rc::check([] {
        std::string text = fixture();
        text[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, text.size()))] =
            *rc::gen::elementOf(std::string("0-e9\"[}n\xff"));
        try {
            for (const auto& entry : decode_peaks(text).figures) {
                RC_ASSERT(entry.second.value.value_or(1) > 0);
            }
        } catch (const Error& error) {
            RC_ASSERT(error.category() == ErrorCategory::storage);
        }
    }));
}

TEST_F(StoredPeaks, GiveOneSentenceForEachBound) {
    EXPECT_EQ(said({.source = "k.cu", .bytes = 740e6}), "memory-bound: 74% of the measured peak of 1.00 TB/s");
    EXPECT_EQ(said({.source = "k.cu", .time = {0.01}, .bytes = 16e6}),
              "memory-bound: 80% of the 2.00 TB/s measured for data that fits in cache");
    EXPECT_EQ(said({.source = "k.cu", .bytes = 1e6, .flops = 25e9}),
              "compute-bound: 50% of the measured f32 peak of 50.0 TFLOP/s");
    EXPECT_EQ(said({.source = "k.cu", .time = {0.005}}),
              "launch-bound: an empty launch takes 4.00 µs, 80% of its time");
}

TEST_F(StoredPeaks, WorkIsHeldAgainstTheUnitThatDoesIt) {
    const auto unit = [&](const char* source, const char* implementation, const char* arithmetic) {
        const StepResult step{
            .source = source, .implementation = implementation, .flops = 1e9, .arithmetic = arithmetic};
        return explain(run_of(step), store).work.arithmetic;
    };
    EXPECT_EQ(unit("", "cublas", "f32"), Peak::f32);
    EXPECT_EQ(unit("", "cublas", "tf32"), Peak::tensor_tf32);
    EXPECT_EQ(unit("", "cudnn", "bf16"), Peak::tensor_f16);
    EXPECT_EQ(unit("", "cublas", "f64"), Peak::f64) << "this device has no tensor cores for it";
    EXPECT_EQ(unit("", "portable", "f16"), Peak::f32);
    EXPECT_EQ(unit("k.cu", "", "f16"), Peak::f16);
    EXPECT_EQ(unit("tiles.cu", "", "f16"), Peak::tensor_f16);
    EXPECT_CONTAINS(said({.implementation = "cublas", .flops = 1e11, .arithmetic = "tf32"}),
                    "50% of the measured tf32 tensor-core peak");
}

TEST_F(StoredPeaks, AFigureAboveThePeakIsFlaggedWithItsCause) {
    EXPECT_CONTAINS(said({.source = "k.cu", .bytes = 3e9}),
                    "above the peak: 300% of the measured peak of 1.00 TB/s; 'bytes' is more than reading and writing");
    EXPECT_CONTAINS(said({.source = "k.cu", .flops = 5e11}), "'flops' may count more");
    EXPECT_CONTAINS(said({.name = "conv", .implementation = "cudnn", .flops = 7e10, .arithmetic = "f32"}), "Winograd");
    lathe::Run unchecked = run_of({.source = "k.cu", .flops = 5e11});
    unchecked.status = Status::unchecked;
    EXPECT_CONTAINS(explain(unchecked, store).sentence, "nothing checks the result");
}

TEST_F(StoredPeaks, WhatIsLackingIsAskedFor) {
    EXPECT_EQ(explain(run_of({.source = "k.cu"}), store).lack, Explanation::Lack::work);
    lathe::Run run = run_of({.source = "k.cu", .bytes = 1e8});
    EXPECT_EQ(explain(run, PeakStore()).sentence, "to see what limits it, measure the peaks of cuda:0");
    run.steps.push_back(run_of({.name = "slow", .source = "k.cu", .time = {3}, .bytes = 9e8}).steps[0]);
    EXPECT_CONTAINS(explain(run, store).sentence, "step 2 (slow, 75% of the time) is memory-bound: 30%");
    run.status = Status::wrong;
    EXPECT_EQ(explain(run, store).sentence, "") << "a wrong result has no speed";
}

TEST(Steps, OfEveryExampleDeclareTheirWork) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_directory() / "examples")) {
        if (!entry.path().string().ends_with(".lathe.toml")) {
            continue;
        }
        for (const Step& step : Project::open(entry.path()).parse().steps) {
            EXPECT_TRUE(step.keys.op || step.keys.bytes) << entry.path();
        }
    }
}

TEST(Steps, KeepTheirDeviceTheirArithmeticAndTheirLocalMemory) {
    const Project project{
        "/nowhere/a.lathe.toml",
        "format = 1\n[tensors]\ns = { type = 'f32', shape = [], fill = 'ones' }\n"
        "x = { type = 'f64', shape = [8], fill = 'ones' }\na = { type = 'f32', shape = [4, 4], fill = 'ones' }\n"
        "[[step]]\nsource = 'k.cl'\nargs = ['s', 'x', { local_bytes = 40 }]\nglobal = [8]\nlocal = [8]\n"
        "[[step]]\nop = 'matmul'\ninputs = ['a', 'a']\noutputs = ['c']\nattributes = { allow_tf32 = 1 }\n"
        "device = 'native'\n",
        {{"k.cl", "kernel void k(global const float* s, global const double* x, local float* room) {}"}}};
    const lathe::Run run = Engine().run({project, {"opencl"}});
    ASSERT_TRUE(run.passed()) << run.message;
    EXPECT_EQ(run.steps[0].arithmetic, "f64");
    EXPECT_EQ(run.steps[0].launch_local_bytes, 40U);
    EXPECT_EQ(run.steps[0].hardware.driver, run.device->driver);
    EXPECT_EQ(run.steps[1].arithmetic, "tf32");
    EXPECT_EQ(run.steps[1].hardware.id(), "native:0");
}

using MeasuredPeaks = test::DeviceTest;

TEST_P(MeasuredPeaks, AreEachAFigureOrAReason) {
    std::vector<double> fractions;
    const Peaks peaks =
        measure_peaks(hardware(), {{}, [&](const Progress& progress) { fractions.push_back(progress.fraction); }});
    EXPECT_TRUE(std::is_sorted(fractions.begin(), fractions.end()) && fractions.back() > 0.9);
    for (const PeakInfo& info : peak_table()) {
        const Figure& figure = peaks.figures.at(info.peak);
        EXPECT_FALSE(figure.failed || figure.note.empty()) << info.key << ": " << figure.note;
    }
    EXPECT_TRUE(peaks[Peak::memory] && peaks[Peak::f32] && peaks[Peak::f64] && peaks[Peak::round_trip]);
    EXPECT_EQ(peaks[Peak::upload].has_value(), GetParam() != "native");
    EXPECT_GE(peaks.bandwidths.size(), 8U);
}

LATHE_ON_ALL_DEVICES(MeasuredPeaks);

TEST(Measuring, EndsWhenStoppedAndSaysWhatFailed) {
    const Hardware cpu = find_hardware("native");
    std::stop_source stop;
    EXPECT_REFUSED(measure_peaks(cpu, {stop.get_token(), [&](const Progress&) { stop.request_stop(); }}), "stopped");
    EXPECT_REFUSED(
        measure_peaks(cpu, {}, {{"env", "LATHE_CXX=no-such-compiler", install_directory() / "bin/lathe-worker"}}),
        "C++ kernels need a compiler");
}

TEST(Measuring, TheProbesCompileForAGpuWithEveryMultiplyAdd) {
    if (Engine().architectures().empty()) {
        GTEST_SKIP() << "no NVRTC";
    }
    const Compilation built =
        CrossCompiler("cuda", "sm_90")
            .compile(Source::from_file(shared_directory() / "kernels/worker/peaks/probes.cl"), {{{"WORDS", "uint4"},
                                                                                                 {"WORD_LANES", "4"},
                                                                                                 {"STREAM", "2"},
                                                                                                 {"READ", "8"},
                                                                                                 {"F32", "float"},
                                                                                                 {"F64", "double"},
                                                                                                 {"F16", "half2"}}});
    EXPECT_EQ(built.kernels.size(), 7U);
    for (const char* instruction : {"fma.rn.f32", "fma.rn.f64", "fma.rn.f16x2"}) {
        std::size_t count = 0;
        for (std::size_t at = 0; (at = built.listing.find(instruction, at + 1)) != std::string::npos;) {
            ++count;
        }
        EXPECT_GE(count, 12U * 16) << instruction;
    }
    for (const KernelInfo& kernel : built.kernels) {
        EXPECT_EQ(kernel.private_bytes, 0U) << kernel.name;
    }
}

} // namespace
} // namespace lathe
