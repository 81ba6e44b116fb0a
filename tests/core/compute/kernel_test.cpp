#include "support/devices.hpp"
#include "support/errors.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace lathe {
namespace {

constexpr const char* portable = R"(#include <lathe/portable.h>
KERNEL void add(GLOBAL const int* x, GLOBAL int* y, uchar k) { y[GLOBAL_ID(0)] = x[GLOBAL_ID(0)] + k; })";
constexpr const char* native = R"(extern "C" void add(const int* x, int* y, unsigned char k) {
    for (unsigned long i = lathe_offset(0); i < lathe_offset(0) + lathe_items(0); ++i) { y[i] = x[i] + k; } })";

bool all_equal(const SharedTensor& tensor, int value) {
    const auto host = tensor.read<int>();
    return std::all_of(host.begin(), host.end(), [&](int element) { return element == value; });
}

class KernelTest : public test::DeviceTest {
protected:
    [[nodiscard]] Kernel add() const { return backend().compile(GetParam() == "native" ? native : portable).kernel(); }
    static SharedTensor filled(int value, std::size_t size = 64) {
        return SharedTensor::from<int>({size}, std::vector(size, value));
    }
};

TEST_P(KernelTest, TheSameLinesDriveEveryFramework) {
    auto x = filled(1);
    SharedTensor y(ElementType::i32, {64});
    Kernel kernel = add();
    kernel.launch(Items{64}, GroupSize{32}, read(x), write_only(y), 2);
    kernel.launch(Groups{2}, GroupSize{32}, read(y), read_write(y), 4.0);
    kernel.launch(Items{0}, GroupSize{32}, read(x), read_write(y), 9);
    EXPECT_TRUE(all_equal(y, 7));
    EXPECT_EQ(kernel.info().parameters.at(2).name, "k");
}

TEST_P(KernelTest, ASmallKernelTakesTheLargestGroup) {
    const std::size_t items = std::clamp<std::size_t>(hardware().limits.max_group_size, 1, 1024);
    auto x = filled(1, items);
    add().launch(Items{items}, GroupSize{items}, read(x), read_write(x), 2);
    EXPECT_TRUE(all_equal(x, 3));
}

TEST_P(KernelTest, ARefusedLaunchChangesNothing) {
    auto x = filled(1);
    SharedTensor y(ElementType::i32, {64});
    SharedTensor real(ElementType::f32, {64});
    Kernel kernel = add();
    const auto launch = [&](const auto&... arguments) { kernel.launch(Items{64}, GroupSize{32}, arguments...); };
    EXPECT_REFUSED(launch(read(x), write_only(y)), "takes 3 arguments, but got 2");
    EXPECT_REFUSED(launch(read(x), write_only(y), 256), "cannot hold 256");
    EXPECT_REFUSED(launch(read(x), write_only(y), -1), "cannot hold -1");
    EXPECT_REFUSED(launch(read(x), write_only(y), 2.5), "cannot hold 2.5");
    EXPECT_REFUSED(launch(read(x), write_only(real), 1), "needs i32 elements");
    EXPECT_REFUSED(launch(1, write_only(y), 1), "takes a tensor or a buffer, but got a number");
    EXPECT_REFUSED(launch(read(x), write_only(y), read(x)), "takes a number, but got a tensor");
    EXPECT_REFUSED(launch(read(y), read_write(x), 1), "before anything has written it");
    if (GetParam() != "native") {
        EXPECT_REFUSED(kernel.launch(Items{64}, GroupSize{8192}, read(x), write_only(y), 1), "max_group_size");
    }
    if (GetParam() == "cuda") {
        EXPECT_REFUSED(kernel.launch(Groups{1, 70000}, GroupSize{1, 1}, read(x), write_only(y), 1), "max_groups");
    }
    EXPECT_TRUE(y.current_devices().empty());
    EXPECT_TRUE(all_equal(x, 1));
}

TEST_P(KernelTest, ATensorOrdersLaunchesOnSeveralQueues) {
    constexpr std::size_t size = 1U << 18U;
    const Device device = backend().device();
    const std::array queues{device.queue(), device.create_queue(), device.create_queue(QueueOrder::out_of_order)};
    auto x = filled(0, size);
    Kernel kernel = add();
    for (std::size_t round = 0; round < 30; ++round) {
        kernel.launch(queues.at(round / 2 % 3), {Items{size}}, {read(x), read_write(x), 1});
    }
    EXPECT_TRUE(all_equal(x, 30));
}

TEST_P(KernelTest, WaitListsOrderPinnedTransfersAndALaunch) {
    constexpr std::size_t size = 1021; // A prime, so that no group size divides it.
    const Device device = backend().device();
    const auto pinned = device.allocate_pinned(size * sizeof(int));
    const std::span values(reinterpret_cast<int*>(pinned.get()), size);
    std::iota(values.begin(), values.end(), 0);
    const Buffer x = device.allocate(values.size_bytes(), KernelAccess::read_only);
    const Buffer y = device.allocate(values.size_bytes(), KernelAccess::write_only);
    const Queue copies = device.create_queue(QueueOrder::out_of_order);
    Kernel kernel = add();
    const Event uploaded = copies.write_async(x, std::as_bytes(values));
    const Event added = kernel.enqueue(device.queue(), {Items{size}}, {x, y, 5}, {uploaded});
    copies.read_async(y, std::as_writable_bytes(values.first(2)), 1019 * sizeof(int), {added}).wait();
    EXPECT_EQ(std::vector(values.begin(), values.begin() + 3), (std::vector{1024, 1025, 2}));
    EXPECT_TRUE(added.done());
    EXPECT_GT(added.duration().count(), 0);
    EXPECT_REFUSED(copies.read(y, std::as_writable_bytes(values), 4), "do not fit");
    EXPECT_REFUSED(kernel.launch(Items{1}, GroupSize{1}, y, x, 1), "may only write");
}

TEST_P(KernelTest, AGlobalOffsetShiftsTheIds) {
    auto x = filled(1);
    Kernel kernel = add();
    const auto launch = [&] {
        kernel.launch(backend().queue(), {Items{32}, GroupSize{32}, 0, ItemOffset{32}}, {read(x), read_write(x), 1});
    };
    if (GetParam() == "cuda") {
        EXPECT_REFUSED(launch(), "CUDA has no global offset");
        return;
    }
    launch();
    EXPECT_EQ(x.read<int>()[31], 1);
    EXPECT_EQ(x.read<int>()[32], 2);
}

TEST_P(KernelTest, ABinaryBuildsAgainWithNoCompiler) {
    if (GetParam() == "native") {
        EXPECT_REFUSED(add().program().binary(), "no portable binary");
        return;
    }
    auto x = filled(1);
    Source binary = add().program().binary();
    backend().compile(binary).kernel("add").launch(Items{64}, GroupSize{32}, read(x), read_write(x), std::uint8_t{3});
    EXPECT_TRUE(all_equal(x, 4));
    binary.text = "not a binary";
    EXPECT_THROW(static_cast<void>(backend().compile(binary)), CompileError);
}

TEST_P(KernelTest, ADriversErrorHasItsNameAndCall) {
    if (GetParam() == "native") {
        EXPECT_REFUSED(backend().device().allocate(std::size_t{1} << 50U), "can allocate at once");
        return;
    }
    try {
        static_cast<void>(backend().device().driver().allocate(std::size_t{1} << 50U, KernelAccess::read_write));
        EXPECT_EQ(GetParam(), "opencl_gpu") << "only NVIDIA's OpenCL puts off allocating";
    } catch (const Error& error) {
        EXPECT_CONTAINS(error.what(), GetParam() == "cuda" ? "CUDA_ERROR_OUT_OF_MEMORY from cuMemAlloc"
                                                           : "CL_INVALID_BUFFER_SIZE from clCreateBuffer");
    }
}

LATHE_ON_ALL_DEVICES(KernelTest);

TEST(OpenClContextDeathTest, SpansTwoDevices) {
    // PoCL reads its list of devices once, so this needs a process of its own.
    testing::FLAGS_gtest_death_test_style = "threadsafe";
    const auto on_two = [] {
        ::setenv("POCL_DEVICES", "pthread pthread", 1);
        const Framework opencl = Framework::load("opencl");
        std::vector<Hardware> cpus = opencl.hardware();
        std::erase_if(cpus, [](const Hardware& hardware) { return hardware.kind != HardwareKind::cpu; });
        const Device device = opencl.open(cpus);
        auto x = SharedTensor::from<int>({4}, {0, 0, 0, 0});
        for (int round = 0; round < 2; ++round) { // The second program comes from the cache.
            Kernel kernel = Backend(device).compile(portable).kernel();
            kernel.launch(device.create_queue(QueueOrder::in_order, 0), {Items{4}}, {read(x), read_write(x), 1});
            kernel.launch(device.create_queue(QueueOrder::in_order, 1), {Items{4}}, {read(x), read_write(x), 10});
        }
        std::_Exit(x.read<int>()[3]);
    };
    EXPECT_EXIT(on_two(), testing::ExitedWithCode(22), "");
}

} // namespace
} // namespace lathe
