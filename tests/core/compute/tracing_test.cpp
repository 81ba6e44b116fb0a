// Recordings and counters of real devices.
#include "support/devices.hpp"
#include "support/errors.hpp"

#include <lathe/compute/probe.hpp>
#include <lathe/profiler/recorder.hpp>

#include <algorithm>
#include <thread>

namespace lathe {
namespace {

constexpr const char* portable_twice = R"(#include <lathe/portable.h>
KERNEL void twice(GLOBAL const float* x, GLOBAL float* y) { y[GLOBAL_ID(0)] = 2 * x[GLOBAL_ID(0)]; }
KERNEL void strided(GLOBAL const float* x, GLOBAL float* y) {
    SHARED float tile[32 * 32];
    tile[LOCAL_ID(0) * 32] = x[GLOBAL_ID(0) * 8];
    BARRIER();
    y[GLOBAL_ID(0)] += tile[(31 - LOCAL_ID(0)) * 32];
})";
constexpr const char* native_twice = R"(extern "C" void twice(const float* x, float* y) {
    for (unsigned long i = 0; i < lathe_items(0); ++i) { y[i] = 2 * x[i]; } })";
constexpr std::size_t size = std::size_t{1} << 20U;

std::vector<TraceEvent> events_of(const Trace& trace, Track track, Activity activity, const std::string& device) {
    std::vector<TraceEvent> found;
    std::copy_if(trace.events.begin(), trace.events.end(), std::back_inserter(found), [&](const TraceEvent& event) {
        return event.track == track && event.activity == activity && event.device == device;
    });
    return found;
}

class Tracing : public test::DeviceTest {
protected:
    [[nodiscard]] Kernel kernel(const std::string& name) const {
        return backend().compile(GetParam() == "native" ? native_twice : portable_twice).kernel(name);
    }

    SharedTensor x = SharedTensor::from<float>({size}, std::vector(size, 1.5F));
    SharedTensor y{ElementType::f32, {size}};
};

TEST_P(Tracing, EachKernelLiesBetweenItsCallAndTheWaitForIt) {
    Kernel twice = kernel("twice");
    constexpr std::size_t launches = 20;
    // The second recording shows that the first left nothing behind.
    for (int recording = 0; recording < 2; ++recording) {
        Recorder recorder;
        for (std::size_t i = 0; i < launches; ++i) {
            const Range range("round");
            twice.launch(Items{size}, GroupSize{64}, read(x), write_only(y));
            backend().finish();
        }
        const Trace trace = recorder.stop();
        EXPECT_EQ(trace.notes, std::vector<std::string>{});
        EXPECT_EQ(trace.dropped, 0U);
        const auto calls = events_of(trace, Track::host, Activity::launch, hardware().id());
        const auto work = events_of(trace, Track::compute, Activity::launch, hardware().id());
        auto rounds = events_of(trace, Track::host, Activity::range, "");
        std::erase_if(rounds, [](const TraceEvent& event) { return event.name != "round"; });
        ASSERT_EQ((std::vector{calls.size(), work.size(), rounds.size()}), std::vector(3, launches));
        for (std::size_t i = 0; i < launches; ++i) {
            EXPECT_EQ(work[i].name, "twice");
            EXPECT_EQ(work[i].call, calls[i].call);
            EXPECT_LT(work[i].start_ns, work[i].end_ns);
            EXPECT_LE(calls[i].start_ns, work[i].start_ns);
            EXPECT_LE(work[i].end_ns, rounds[i].end_ns);
            if (hardware().framework == "opencl") {
                EXPECT_TRUE(0 <= work[i].queued_ns && work[i].queued_ns <= work[i].submitted_ns);
            }
        }
    }
}

TEST_P(Tracing, AnImplicitTransferShowsOnTheDeviceWithItsCause) {
    Kernel twice = kernel("twice");
    x.set_name("x");
    Recorder recorder;
    twice.launch(Items{size}, GroupSize{64}, read(x), write_only(y));
    const Trace trace = recorder.stop();
    const auto copies = events_of(trace, Track::copy, Activity::transfer, hardware().id());
    ASSERT_EQ(copies.size(), GetParam() == "native" ? 0U : 1U);
    for (const TraceEvent& copy : copies) {
        EXPECT_EQ(copy.name, "to device");
        EXPECT_EQ(copy.bytes, x.spec().bytes());
        EXPECT_EQ(copy.detail, "x, read by twice");
    }
}

TEST_P(Tracing, WorkOfOtherThreadsAndQueuesKeepsItsOwnCall) {
    const Device device = backend().device();
    const auto fill = [&](std::size_t bytes) { device.create_queue().fill(device.allocate(bytes), 1.0F).wait(); };
    Recorder recorder;
    std::thread other(fill, 8192);
    fill(4096);
    other.join();
    const Trace trace = recorder.stop();
    const auto calls = events_of(trace, Track::host, Activity::transfer, device.id());
    const auto fills = events_of(trace, Track::copy, Activity::transfer, device.id());
    ASSERT_EQ(fills.size(), 2U);
    EXPECT_NE(fills[0].thread, fills[1].thread);
    for (const TraceEvent& work : fills) {
        EXPECT_TRUE(std::any_of(calls.begin(), calls.end(), [&](const TraceEvent& call) {
            return call.call == work.call && call.bytes == work.bytes;
        }));
    }
}

TEST_P(Tracing, MemoryInUseRisesAndFalls) {
    const Device device = backend().device();
    Recorder recorder;
    static_cast<void>(device.allocate(12288).slice(4096, 4096));
    const std::vector<MemorySample> memory = recorder.stop().memory;
    ASSERT_GE(memory.size(), 2U);
    EXPECT_EQ(memory.back().device, device.id());
    EXPECT_EQ(memory[memory.size() - 2].bytes - memory.back().bytes, 12288U);
}

TEST_P(Tracing, CountersAreReadOrRefusedWithTheReason) {
    if (GetParam() != "cuda") {
        EXPECT_REFUSED(read_counters(backend().device(), {}, {}), "offers no hardware counters");
        const Recorder recorder;
        EXPECT_THROW(static_cast<void>(read_counters(backend().device(), {}, {})), std::logic_error);
        return;
    }
    Kernel twice = kernel("twice");
    Kernel strided = kernel("strided");
    const auto work = [&] {
        twice.launch(Items{size}, GroupSize{256}, read(x), write_only(y));
        strided.launch(Items{size / 8}, GroupSize{32}, read(x), read_write(y));
        backend().finish();
    };
    CounterReadings readings;
    try {
        readings = read_counters(
            backend().device(), [] {}, work);
    } catch (const Error& error) {
        ASSERT_TRUE(error.driver_status()) << error.what();
        ASSERT_TRUE(test::contains(error.driver_status()->name, "INSUFFICIENT_PRIVILEGES")) << error.what();
        GTEST_SKIP() << error.what();
    }
    ASSERT_EQ(readings.kernels.size(), 2U);
    EXPECT_EQ(readings.kernels[0].kernel, "twice");
    EXPECT_EQ(readings.kernels[1].kernel, "strided");
    const auto& coalesced = readings.kernels[0].values;
    const auto& scattered = readings.kernels[1].values;
    EXPECT_EQ(coalesced.size(), counter_table().size());
    EXPECT_EQ(coalesced.at("load_sectors_per_request"), 4);
    EXPECT_EQ(coalesced.at("store_sectors_per_request"), 4);
    EXPECT_EQ(coalesced.at("bank_conflicts"), 0);
    EXPECT_EQ(scattered.at("load_sectors_per_request"), (32 + 4) / 2);
    // Each warp stores to one bank and loads from it, with 31 extra passes each time.
    EXPECT_GE(scattered.at("bank_conflicts"), size / 8 / 32 * 2 * 31);
    EXPECT_EQ(y.read<float>()[0], 4.5F) << "a replayed kernel adds only once";
}

LATHE_ON_ALL_DEVICES(Tracing);

} // namespace
} // namespace lathe
