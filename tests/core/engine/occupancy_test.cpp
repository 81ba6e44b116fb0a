// Theoretical occupancy beside NVIDIA's two calculators: the toolkit's header, and the driver.
#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/engine/engine.hpp>
#include <lathe/experiment/explanation.hpp>

#include <fmt/core.h>

#include <dlfcn.h>

#if __has_include(<cuda_occupancy.h>)
#include <cuda_occupancy.h>
#endif

namespace lathe {
namespace {

TEST(Occupancy, EqualsTheToolkitsCalculator) {
#if __has_include(<cuda_occupancy.h>)
    std::size_t compared = 0;
    for (const Multiprocessor& processor : known_multiprocessors()) {
        cudaOccDeviceProp device;
        device.computeMajor = processor.architecture / 10;
        device.computeMinor = processor.architecture % 10;
        device.maxThreadsPerBlock = 1024;
        device.maxThreadsPerMultiprocessor = static_cast<int>(32 * processor.warps);
        device.regsPerBlock = device.regsPerMultiprocessor = 65536;
        device.warpSize = 32;
        device.numSms = 1;
        device.sharedMemPerBlock = 49152;
        device.sharedMemPerMultiprocessor = processor.local_bytes;
        device.reservedSharedMemPerBlock = device.computeMajor >= 8 ? 1024 : 0;
        device.sharedMemPerBlockOptin = processor.local_bytes - device.reservedSharedMemPerBlock;
        cudaOccFuncAttributes kernel;
        kernel.maxThreadsPerBlock = 1024;
        kernel.numBlockBarriers = 1;
        kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
        const cudaOccDeviceState state;
        for (const std::size_t registers : {0, 8, 16, 24, 31, 32, 33, 40, 41, 56, 64, 65, 72, 96, 128, 129, 168, 255}) {
            for (const std::size_t local : {0, 1, 1024, 2100, 3073, 6272, 6273, 12288, 20000, 32768, 49152, 49153,
                                            65536, 101376, 101377, 166912, 232448, 232449}) {
                for (const std::size_t items : {1,   32,  33,  64,  96,  100, 128, 160,  192,  256,
                                                288, 384, 416, 512, 640, 768, 800, 1000, 1024, 1025}) {
                    kernel.numRegs = static_cast<int>(registers);
                    kernel.maxDynamicSharedSizeBytes = local;
                    cudaOccResult expected{};
                    if (cudaOccMaxActiveBlocksPerMultiprocessor(&expected, &device, &kernel, &state,
                                                                static_cast<int>(items), local) != CUDA_OCC_SUCCESS) {
                        continue; // An architecture that is newer than this toolkit.
                    }
                    const Occupancy ours = theoretical_occupancy(processor, {items, registers, local});
                    // Its flags for the four limits are in the order of Resource.
                    unsigned limits = 0;
                    for (const Resource resource : ours.limits()) {
                        limits |= 1U << static_cast<unsigned>(resource);
                    }
                    ASSERT_EQ(std::pair(static_cast<int>(ours.groups), limits),
                              std::pair(expected.activeBlocksPerMultiprocessor, expected.limitingFactors & 15U))
                        << "sm_" << processor.architecture << ", " << registers << " registers, " << local << " bytes, "
                        << items << " items";
                    ++compared;
                }
            }
        }
    }
    fmt::print("{} cases agree\n", compared);
    EXPECT_GT(compared, 70'000U);
#else
    GTEST_SKIP() << "no CUDA toolkit";
#endif
}

TEST(Occupancy, IsPutInWordsOrSaysWhyThereIsNone) {
    StepResult step{.kernel = KernelInfo{.registers = 64, .local_bytes = 1024},
                    .items = {4096, 4096},
                    .group_size = {16, 16},
                    .hardware = {.framework = "cuda", .kind = HardwareKind::gpu, .compute_units = 100}};
    const auto said = [&] { return occupancy_of({}, step).sentence; };
    EXPECT_CONTAINS(said(), "does not tell how many groups");
    step.hardware.architecture = "sm_990";
    EXPECT_CONTAINS(said(), "does not know the multiprocessors of sm_990");
    step.hardware.architecture = "sm_90";
    EXPECT_EQ(said(), "50% occupancy: 32 of 64 warps, limited by registers");
    step.launch_local_bytes = 100'000;
    step.items = {160, 160};
    EXPECT_EQ(said(),
              "25% occupancy: 16 of 64 warps, limited by local memory; the launch has groups for only 50% of that");
    step.group_size.clear();
    EXPECT_CONTAINS(said(), "set 'local'");
    step.kernel->registers.reset();
    EXPECT_CONTAINS(said(), "did not tell how many registers");
    step.hardware.kind = HardwareKind::cpu;
    EXPECT_CONTAINS(said(), "a CPU");
}

/// Looked up by name, since a program that links the driver cannot start without it.
template <typename... Arguments>
void call_driver(const char* name, Arguments... arguments) {
    static void* const library = ::dlopen("libcuda.so.1", RTLD_NOW);
    void* function = ::dlsym(library, name);
    if (const int status = function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -1) {
        throw std::runtime_error(fmt::format("{} gave {}", name, status));
    }
}

/// LIVE values stay in registers, and TILE in shared memory.
constexpr const char* hungry_kernel = R"(
extern "C" __global__ void k(float* x, int turns) {
    __shared__ float tile[TILE];
    float live[LIVE];
    for (int i = threadIdx.x; TILE > 1 && i < TILE; i += blockDim.x) tile[i] = x[i % 4096];
    if (TILE > 1) __syncthreads();
#pragma unroll
    for (int i = 0; i < LIVE; ++i) live[i] = x[threadIdx.x + i];
    for (int turn = 0; turn < turns; ++turn) {
#pragma unroll
        for (int i = 0; i < LIVE; ++i) live[i] = live[i] * live[(i + 1) % LIVE] + 1;
    }
    float sum = TILE > 1 ? tile[threadIdx.x % TILE] : 0;
#pragma unroll
    for (int i = 0; i < LIVE; ++i) sum += live[i];
    x[2048 + threadIdx.x] = sum;
})";

constexpr std::array<std::pair<int, int>, 5> appetites{{{1, 1}, {30, 1}, {60, 1025}, {100, 3000}, {4, 12000}}};

CompileOptions appetite(const std::pair<int, int>& amounts) {
    return {{{"LIVE", std::to_string(amounts.first)}, {"TILE", std::to_string(amounts.second)}}};
}

TEST(Occupancy, TheKernelsForTheDriverDifferInWhatLimitsThem) {
    if (Engine().architectures().empty()) {
        GTEST_SKIP() << "no NVRTC";
    }
    std::vector<Resource> limits;
    for (const auto& amounts : {appetites[0], appetites[3], appetites[4]}) {
        const KernelInfo kernel =
            CrossCompiler("cuda", "sm_90").compile({Language::cuda, hungry_kernel}, appetite(amounts)).kernel("k");
        const GroupNeeds needs{256, kernel.registers.value(), kernel.local_bytes.value_or(0)};
        limits.push_back(theoretical_occupancy(*find_multiprocessor("sm_90"), needs).limits().at(0));
    }
    EXPECT_EQ(limits, (std::vector{Resource::warps, Resource::registers, Resource::local_memory}));
}

using OccupancyOnGpu = test::DeviceTest;

TEST_P(OccupancyOnGpu, EqualsTheDriversFigure) {
    for (const auto& amounts : appetites) {
        const Program program = backend().compile(Source{Language::cuda, hungry_kernel}, appetite(amounts));
        StepResult step{.kernel = program.kernel("k").info(), .hardware = hardware()};
        void* module = nullptr;
        void* function = nullptr;
        backend().device().driver().activate();
        call_driver("cuModuleLoadData", &module, program.compilation().binaries.at(0).c_str());
        call_driver("cuModuleGetFunction", &function, module, "k");
        const std::size_t room = hardware().limits.local_memory_bytes - step.kernel->local_bytes.value();
        constexpr int max_dynamic_shared_size_bytes = 8;
        call_driver("cuFuncSetAttribute", function, max_dynamic_shared_size_bytes, static_cast<int>(room));
        std::size_t compared = 0;
        std::size_t differing = 0;
        for (const std::size_t dynamic : {std::size_t{0}, std::size_t{6273}, room / 5, room / 2, room}) {
            for (std::size_t items = 16; items <= step.kernel->max_group_size; items += 16, ++compared) {
                int groups = 0;
                call_driver("cuOccupancyMaxActiveBlocksPerMultiprocessor", &groups, function, static_cast<int>(items),
                            dynamic);
                step.group_size = {items};
                step.launch_local_bytes = dynamic;
                const std::size_t ours = occupancy_of({}, step).launched.value().groups;
                if (ours != static_cast<std::size_t>(groups) && ++differing <= 8) {
                    ADD_FAILURE() << items << " items, " << dynamic << " more bytes: " << ours << ", not " << groups;
                }
            }
        }
        step.group_size = {256};
        step.launch_local_bytes = 0;
        fmt::print("{} registers, {} bytes: {} of {} cases agree; for 256 items, {}\n", *step.kernel->registers,
                   *step.kernel->local_bytes, compared - differing, compared, occupancy_of({}, step).sentence);
        EXPECT_GT(compared, 0U);
    }
}

LATHE_ON_DEVICES(OccupancyOnGpu, "cuda");

} // namespace
} // namespace lathe
