// CUDA on the CPU. What the emulator is expected to give is checked against a GPU too, where there is one.
#include "support/devices.hpp"
#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/engine/engine.hpp>
#include <lathe/experiment/verdict.hpp>

namespace lathe {
namespace {

using CudaFeatures = test::DeviceTest;

TEST_P(CudaFeatures, GiveWhatAGpuGives) {
    const Program program =
        backend().compile(Source::from_file(test::test_file("backends/kernels/emulator/features.cu")));
    backend().queue().fill(program.symbol("from_host"), 2.5F);
    ASSERT_EQ(program.compilation().kernels.size(), 8U);
    for (const KernelInfo& info : program.compilation().kernels) {
        auto report = SharedTensor::from<int>({2}, {0, 0});
        program.kernel(info.name).launch(
            backend().queue(),
            {.extent = Groups{3, 1}, .group_size = GroupSize{32, 3}, .shared_bytes = 96 * sizeof(int)},
            {read_write(report)});
        EXPECT_GE(report.read<int>()[0], 3 * 96) << info.name;
        EXPECT_EQ(report.read<int>()[1], 0) << "is the line that failed in " << info.name;
    }
}

LATHE_ON_DEVICES(CudaFeatures, "emulator", "cuda");

/// The first error of a source, as "line: message".
std::string refusal_of(const std::string& text) {
    try {
        static_cast<void>(Backend::open("emulator").compile(text));
    } catch (const CompileError& error) {
        for (const Diagnostic& diagnostic : error.diagnostics()) {
            if (diagnostic.severity == Severity::error) {
                return std::to_string(diagnostic.line) + ": " + diagnostic.message;
            }
        }
    }
    return "it compiles";
}

TEST(Emulator, NamesWhatItCannotDoWithTheLine) {
    EXPECT_EQ(refusal_of("#if 0\nasm();\n#endif\n__global__ void k(int* y) {\nasm volatile(\"trap;\");\n}"),
              "5: the emulator cannot run inline PTX");
    EXPECT_EQ(refusal_of("\n#include <mma.h>\n__global__ void k() {}"),
              "2: the emulator cannot run tensor cores (mma.h)");
    EXPECT_EQ(refusal_of(
                  "#include <cooperative_groups.h>\n__global__ void k() {\ncooperative_groups::this_grid().sync();\n}"),
              "3: the emulator cannot synchronise a whole grid");
    EXPECT_CONTAINS(refusal_of("__global__ void k(int* y) {\ny[0] = z;\n}"), "2: 'z' was not declared");
}

TEST(Emulator, FindsKernelsThatMacrosMakeAndLeavesOutThoseThatAnIfDoes) {
    const Program program = Backend::open("emulator")
                                .compile("#define MAKE(name) __global__ void name(float* y) {}\nMAKE(made)\n#if "
                                         "0\n__global__ void absent() {}\n#endif\n"
                                         "namespace inner { static __global__ void own(int n) {} }\n");
    EXPECT_EQ(to_string(program.compilation().kernel("made")), "made(float* arg1)");
    EXPECT_CONTAINS(refusal_of("__globl__ void k() {}"), "1: '__globl__' does not name a type");
    EXPECT_EQ(to_string(program.compilation().kernel("inner::own")), "inner::own(int n)");
    EXPECT_EQ(program.compilation().kernels.size(), 2U);
}

TEST(Emulator, RunsABareKernelThatPrintsAndSaysThatItsTimeIsEmulated) {
    const ScratchDirectory scratch;
    write_file(scratch.path() / "hello.cu",
               {"#include <stdio.h>\n__global__ void hello(float* y, int n) {\nint i = blockIdx.x * blockDim.x + "
                "threadIdx.x;\n"
                "if (i < n) y[i] = i;\nif (i == 70) printf(\"thread %d of %d\\n\", i, warpSize);\n}"});
    const lathe::Run run = Engine().run({Project::open(scratch.path() / "hello.cu"), {"emulator"}});
    ASSERT_EQ(run.status, Status::unchecked) << run.message;
    EXPECT_EQ(run.output, "thread 70 of 32\n");
    const Verdict verdict = verdict_of(run, {});
    EXPECT_CONTAINS(verdict.noise, "emulated");
    EXPECT_EQ(verdict.throughput, "");
}

TEST(Emulator, RunsExamplesWithKernelsAndOps) {
    Engine engine;
    for (const std::string name : {"saxpy", "pipeline", "convnet"}) {
        const lathe::Run run =
            engine.run({Project::open(shared_directory() / "examples" / name / (name + ".lathe.toml")), {"emulator"}});
        EXPECT_EQ(run.status, Status::correct) << name << ": " << run.message;
    }
}

TEST(Emulator, IsChosenOnlyWhenNothingElseCanRunTheSource) {
    EXPECT_NE(find_hardware("", frameworks_for(Language::portable)).framework, "emulator");
    EXPECT_EQ(find_hardware("", frameworks_for(Language::cuda)).framework,
              test::hardware_of_kind("cuda") ? "cuda" : "emulator");
}

} // namespace
} // namespace lathe
