#include <lathe/profiler/recorder.hpp>

#include <gtest/gtest.h>

#include <optional>
#include <thread>

namespace lathe {
namespace {

void record(std::string_view name) {
    const Span span(Activity::range, name);
}

TEST(Recorder, KeepsNestedSpansInTheOrderTheyEnd) {
    Recorder recorder;
    {
        const Span outer(Activity::op, "gemm", "cuda:0");
        const Span inner(Activity::transfer, "x", "cuda:0", 64, "read");
    }
    const Trace trace = recorder.stop();
    ASSERT_EQ(trace.events.size(), 2U);
    const TraceEvent& inner = trace.events[0];
    const TraceEvent& outer = trace.events[1];
    EXPECT_EQ(inner.activity, Activity::transfer);
    EXPECT_EQ(inner.bytes, 64U);
    EXPECT_EQ(inner.detail, "read");
    EXPECT_EQ(outer.name, "gemm");
    EXPECT_TRUE(0 <= outer.start_ns && outer.start_ns <= inner.start_ns && inner.end_ns <= outer.end_ns);
}

TEST(Recorder, LeavesOutSpansThatBeganBeforeIt) {
    std::optional<Span> early(std::in_place, Activity::range, "early");
    Recorder recorder;
    early.reset();
    EXPECT_TRUE(recorder.stop().events.empty());
}

TEST(Recorder, CountsWhatDoesNotFit) {
    Recorder recorder(2);
    for (int i = 0; i < 5; ++i) {
        record("step");
    }
    const Trace trace = recorder.stop();
    EXPECT_EQ(trace.events.size(), 2U);
    EXPECT_EQ(trace.dropped, 3U);
}

TEST(Recorder, TellsThreadsApart) {
    Recorder recorder;
    record("here");
    std::thread(record, "there").join();
    const Trace trace = recorder.stop();
    ASSERT_EQ(trace.events.size(), 2U);
    EXPECT_NE(trace.events[0].thread, trace.events[1].thread);
}

TEST(Recorder, OnlyOneIsActiveAndItStopsOnce) {
    {
        const Recorder abandoned;
        record("lost");
        EXPECT_THROW(Recorder(), std::logic_error);
        EXPECT_TRUE(Recorder::active());
    }
    EXPECT_FALSE(Recorder::active());
    Recorder recorder;
    EXPECT_TRUE(recorder.stop().events.empty());
    EXPECT_THROW(static_cast<void>(recorder.stop()), std::logic_error);
}

} // namespace
} // namespace lathe
