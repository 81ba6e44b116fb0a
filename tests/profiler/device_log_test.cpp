// How a recording takes in what devices did.
#include <lathe/profiler/clock_fit.hpp>
#include <lathe/profiler/device_log.hpp>

#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

namespace lathe {
namespace {

/// A device whose work starts a microsecond after it was enqueued.
struct ScriptedLog final : DeviceLog {
    void enqueue(const std::string& name, bool marker = false) {
        const std::int64_t now = now_ns();
        const TraceEvent event{.activity = Activity::launch,
                               .name = name,
                               .device = "gpu:0",
                               .start_ns = now + 1000,
                               .end_ns = now + (marker ? 1000 : 2000),
                               .thread = 77,
                               .track = Track::compute};
        script.work.push_back({event, now, os_thread(), marker});
    }
    void collect(DeviceRecords& records) override {
        if (broken) {
            throw std::runtime_error("the device was lost");
        }
        records = script;
    }

    DeviceRecords script;
    bool broken = false;
};

class DeviceLogs : public testing::Test {
protected:
    DeviceLogs() { add_device_log(log); }

    /// Each piece of device work as "its name < its call's name".
    std::vector<std::string> work() {
        trace = recorder.stop();
        std::vector<std::string> found;
        for (const TraceEvent& event : trace.events) {
            const auto call = std::find_if(trace.events.begin(), trace.events.end(), [&](const TraceEvent& other) {
                return other.track == Track::host && other.call == event.call;
            });
            if (event.track != Track::host) {
                found.push_back(event.name + " < " + (call != trace.events.end() ? call->name : "nothing"));
            }
        }
        return found;
    }

    Recorder recorder{8};
    std::shared_ptr<ScriptedLog> log = std::make_shared<ScriptedLog>();
    Trace trace;
};

using Names = std::vector<std::string>;

TEST_F(DeviceLogs, TieWorkToTheInnermostCallOfItsThread) {
    log->enqueue("early");
    {
        const Span op(Activity::op, "conv", "gpu:0", 0, "vendor");
        log->enqueue("vendor_pad");
        {
            const Span launch(Activity::launch, "add_bias", "gpu:0");
            log->enqueue("_Z8add_bias");
            std::thread([&] { log->enqueue("elsewhere"); }).join();
        }
        log->enqueue("vendor_sum");
    }
    EXPECT_EQ(work(), (Names{"early < nothing", "vendor_pad < conv", "add_bias < add_bias", "elsewhere < nothing",
                             "vendor_sum < conv"}));
    EXPECT_TRUE(std::all_of(trace.events.begin(), trace.events.end(),
                            [](const TraceEvent& event) { return event.thread == 0 && event.start_ns >= 0; }));
}

TEST_F(DeviceLogs, MarkersStandForALibrarysKernelsOnlyWhereNoneShow) {
    const auto op = [&](const char* name, const std::function<void()>& inside) {
        const Span span(Activity::op, name, "gpu:0");
        log->enqueue("", true);
        inside();
        log->enqueue("", true);
    };
    op("conv", [&] { op("gemm", [] {}); });
    op("relu", [&] { log->enqueue("own"); });
    EXPECT_EQ(work(), (Names{"gemm < gemm", "own < relu"}));
}

TEST_F(DeviceLogs, WorkWithinACallShowsOnce) {
    {
        const Span outer(Activity::op, "lstm", "native:0", 0, {}, Track::compute);
        const Span inner(Activity::op, "gemm", "native:0", 0, {}, Track::compute);
    }
    EXPECT_EQ(work(), Names{"lstm < lstm"});
    EXPECT_EQ(trace.events.size(), 3U);
}

TEST_F(DeviceLogs, WhatIsLostIsCounted) {
    for (int i = 0; i < 11; ++i) {
        log->enqueue("k");
    }
    log->script.dropped = 5;
    EXPECT_EQ(work().size(), 8U);
    EXPECT_EQ(trace.dropped, 8U);
}

TEST_F(DeviceLogs, ALogThatFailsCostsOnlyItsOwnWork) {
    log->broken = true;
    { const Range range(std::string("named by a temporary text")); }
    EXPECT_TRUE(work().empty());
    ASSERT_EQ(trace.events.size(), 1U);
    EXPECT_EQ(trace.events[0].name, "named by a temporary text");
    EXPECT_EQ(trace.notes, Names{"Some device work is missing: the device was lost."});
}

TEST(MemoryInUse, StartsFromWhatWasAlreadyHeld) {
    count_memory("test:0", 100);
    Recorder recorder;
    count_memory("test:0", 50);
    count_memory("test:0", -150);
    const std::vector<MemorySample> memory = recorder.stop().memory;
    ASSERT_EQ(memory.size(), 3U);
    EXPECT_EQ(memory[0].time_ns, 0);
    EXPECT_EQ((std::vector{memory[0].bytes, memory[1].bytes, memory[2].bytes}), (std::vector{100UL, 150UL, 0UL}));
}

TEST(ClockFit, KeepsNanosecondsAndFollowsDrift) {
    constexpr std::int64_t epoch = 1'800'000'000'000'000'001;
    constexpr std::int64_t second = 1'000'000'000;
    ClockReading first;
    first.observe(900, epoch, epoch, 5000);
    first.observe(0, epoch, epoch, 1100);
    ClockReading last;
    last.observe(second + 1400, epoch + second, epoch + second, second + 1400);
    EXPECT_EQ(to_host_ns(epoch + 1, first, last), 1001);
    EXPECT_EQ(to_host_ns(epoch + second / 2, first, last), second / 2 + 1200);
}

TEST(ClockFit, MovesWorkOnlyWhenItWouldPrecedeItsCallOrOutlastItsWait) {
    const auto correction = [](std::int64_t start_ns, std::int64_t end_ns, std::int64_t returned_ns) {
        ClockCheck check;
        check.started_after(start_ns, 10'000);
        check.ended_before(end_ns, returned_ns);
        return check.correction_ns();
    };
    EXPECT_EQ(ClockCheck().correction_ns(), 0);
    EXPECT_EQ(correction(14'000, 19'000, 20'000), 0);
    EXPECT_EQ(correction(21'000, 26'000, 20'000), -8'000);
    EXPECT_EQ(correction(17'000, 26'000, 20'000), -6'500);
    EXPECT_EQ(correction(7'000, 12'000, 1'000'000), 5'000);
    EXPECT_EQ(correction(9'000, 21'000, 20'000), 0) << "no shift can mend both";
}

TEST(ClockFit, IgnoresARefinementFromAnotherClock) {
    ClockReading reading;
    reading.observe(1000, 0, 10, 1110);
    reading.refine(9000, 0, 9002);
    EXPECT_EQ(reading.offset_ns(), 1050);
    reading.refine(1020, 0, 1022);
    EXPECT_EQ(reading.offset_ns(), 1021);
}

} // namespace
} // namespace lathe
