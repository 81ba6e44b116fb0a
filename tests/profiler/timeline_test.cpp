#include "traces.hpp"

#include <lathe/profiler/timeline_totals.hpp>

#include <gmock/gmock.h>

namespace lathe {
namespace {

using test::random_trace;
using testing::ElementsAre;

TraceEvent span(const char* name, std::int64_t start, std::int64_t end, Track track = Track::host,
                std::uint64_t call = 0) {
    const Activity activity = track == Track::copy ? Activity::transfer : Activity::launch;
    return {activity, name, "cuda:0", "", start, end, track == Track::copy ? 100U : 0U, 0, track, call};
}

/// The names in each row.
std::vector<std::string> rows_of(const Timeline& timeline) {
    std::vector<std::string> rows(timeline.rows().size());
    for (EventId event = 0; event < timeline.events().size(); ++event) {
        rows[timeline.row_of(event)] += timeline.kind_of(event).name;
    }
    return rows;
}

TEST(Timeline, NestsEventsAndCountsFromTheEarliest) {
    const Timeline timeline = make_timeline(
        {{span("c", 110, 120), span("b", 110, 120), span("d", 120, 150), span("a", 100, 200), span("e", 200, 200)}});
    EXPECT_THAT(rows_of(timeline), ElementsAre("ae", "bd", "c"));
    EXPECT_EQ(timeline.whole(), (TimeRange{0, 100}));
}

TEST(Timeline, GivesAStaircaseOfOverlapsTwoRows) {
    EXPECT_THAT(rows_of(make_timeline({{span("a", 0, 15), span("b", 10, 25), span("c", 20, 35), span("d", 30, 45)}})),
                ElementsAre("ac", "bd"));
}

TEST(Timeline, SaysWhatIsNestedTooDeep) {
    const Timeline timeline = make_timeline({std::vector(TimelineBuilder::most_rows + 3, span("a", 0, 5))});
    EXPECT_EQ(timeline.events().size(), TimelineBuilder::most_rows);
    EXPECT_THAT(timeline.notes(), ElementsAre("Events nested more than 256 deep are left out: 3."));
}

TEST(Timeline, LinksCallsWithTheirWork) {
    const Timeline timeline =
        make_timeline({{span("call", 0, 5, Track::host, 7), span("k", 10, 20, Track::compute, 7),
                        span("m", 6, 9, Track::copy, 7), span("stray", 20, 30, Track::compute, 8)}});
    EXPECT_THAT(rows_of(timeline), ElementsAre("call", "kstray", "m"));
    EXPECT_THAT(std::vector(timeline.effects(0).begin(), timeline.effects(0).end()), ElementsAre(1, 3));
    EXPECT_EQ(timeline.events()[1].cause, 0U);
    EXPECT_EQ(timeline.events()[2].cause, no_event);
}

TEST(Timeline, FoldsEveryEventOnceIntoFewPieces) {
    const Timeline timeline = make_timeline(random_trace(1, 12'000));
    const Timeline::Matches matches = timeline.search("GEMM");
    std::mt19937 random(2);
    std::vector<Timeline::Piece> pieces;
    for (int round = 0; round < 200; ++round) {
        const std::size_t row = random() % timeline.rows().size();
        const auto start = static_cast<std::int64_t>(random() % timeline.whole().end);
        const TimeRange range{start, start + (timeline.whole().end >> (random() % 12))};
        const std::int64_t grain = range.length() / 50 + 1;
        timeline.fold(row, range, grain, &matches, pieces);
        ASSERT_LE(pieces.size(), 2 * 50 + 4U);
        EventId next = pieces.empty() ? 0 : pieces.front().first;
        for (const Timeline::Piece& piece : pieces) {
            ASSERT_EQ(piece.first, next);
            next += piece.count;
            const auto events = timeline.events().subspan(piece.first, piece.count);
            std::int64_t busy = 0;
            bool any = false;
            for (const Timeline::Event& event : events) {
                busy += event.time.length();
                any = any || timeline.kinds()[event.kind].name == "gemm";
            }
            ASSERT_EQ(piece.time, (TimeRange{events.front().time.start, events.back().time.end}));
            ASSERT_EQ(piece.busy, busy);
            ASSERT_EQ(piece.matches, any);
            ASSERT_TRUE(piece.count == 1 || piece.time.length() <= 2 * grain);
        }
        if (const auto wanted = timeline.within(row, range); !wanted.empty()) {
            ASSERT_FALSE(pieces.empty());
            ASSERT_LE(pieces.front().first, timeline.id_of(wanted.front()));
            ASSERT_GT(next, timeline.id_of(wanted.back()));
        }
    }
}

TEST(Timeline, KeepsACountersPeakAndLastValueWhenItFolds) {
    Trace trace = random_trace(3, 3000);
    trace.memory[1234].bytes = 5000;
    const Timeline timeline = make_timeline(trace);
    std::vector<Timeline::Step> steps;
    timeline.fold_counter(0, timeline.whole(), timeline.whole().end / 20, steps);
    EXPECT_LE(steps.size(), 21U);
    EXPECT_EQ(std::count_if(steps.begin(), steps.end(), [](const auto& step) { return step.peak == 5000; }), 1);
    EXPECT_EQ(steps.back().value, static_cast<double>(trace.memory.back().bytes));
    // Between two samples, the earlier one holds.
    timeline.fold_counter(0, {1234 * 40 + 5, 1234 * 40 + 10}, 1, steps);
    ASSERT_EQ(steps.size(), 1U);
    EXPECT_EQ(steps[0].value, 5000);
}

TEST(Timeline, StepsThroughEveryMatchInTheOrderOfTimeAndGoesRound) {
    Trace trace = random_trace(4, 5000);
    for (std::size_t index = 0; index < trace.events.size(); index += 97) {
        trace.events[index].detail = "a Needle";
    }
    const Timeline timeline = make_timeline(trace);
    const Timeline::Matches matches = timeline.search("needle");
    ASSERT_EQ(matches.count, 52U);
    const EventId first = timeline.next_match(matches, no_event, true);
    EventId event = first;
    for (std::uint64_t step = 1; step < matches.count; ++step) {
        const EventId next = timeline.next_match(matches, event, true);
        ASSERT_EQ(timeline.detail(next), "a Needle");
        ASSERT_LE(timeline.events()[event].time.start, timeline.events()[next].time.start);
        ASSERT_EQ(timeline.next_match(matches, next, false), event);
        event = next;
    }
    EXPECT_EQ(timeline.next_match(matches, event, true), first);
    EXPECT_EQ(timeline.next_match(matches, first, false), event);
    EXPECT_EQ(timeline.next_match(timeline.search("absent"), first, true), no_event);
}

TEST(Timeline, TotalsCountOnlyWhatLiesInTheRangeAndOverlapOnce) {
    const Timeline timeline = make_timeline({{span("before", 0, 10), span("k", 0, 30, Track::compute),
                                              span("k", 20, 40, Track::compute), span("m", 35, 65, Track::copy)}});
    const Totals totals = totals_of(timeline, {10, 50});
    EXPECT_EQ(totals.events, 3U);
    ASSERT_EQ(totals.kinds.size(), 2U);
    EXPECT_EQ(totals.kinds[0].count, 2U);
    EXPECT_EQ(totals.kinds[0].time, 40);
    EXPECT_EQ(totals.kinds[1].bytes, 50);
    ASSERT_EQ(totals.devices.size(), 1U);
    EXPECT_EQ(totals.devices[0].only_computing, 25);
    EXPECT_EQ(totals.devices[0].both, 5);
    EXPECT_EQ(totals.devices[0].only_copying, 10);
    EXPECT_THAT(durations_of(timeline, totals.kinds[0].kind, {10, 50}), ElementsAre(30, 20));
    EXPECT_EQ(timeline.events()[longest_of(timeline, totals.kinds[0].kind, {10, 50})].time, (TimeRange{0, 30}));
}

TEST(Timeline, OwnTimeLeavesOutWhatIsNested) {
    const Timeline timeline =
        make_timeline({{span("c", 12, 14), span("b", 10, 30), span("b", 80, 100), span("a", 0, 100)}});
    EXPECT_THAT(totals_of(timeline, {0, 90}).kinds, ElementsAre(testing::Field(&Totals::OfKind::own_time, 60),
                                                                testing::Field(&Totals::OfKind::own_time, 28),
                                                                testing::Field(&Totals::OfKind::own_time, 2)));
}

TEST(Timeline, TakesAtMost64BytesAnEventEvenWhenEachHasACauseAndQueueTimes) {
    Trace trace{{span("call", 0, 1, Track::host, 1)}};
    for (std::int64_t index = 1; index < 10'000; ++index) {
        TraceEvent& event = trace.events.emplace_back(span("k", index * 10, index * 10 + 5, Track::compute, 1));
        event.queued_ns = event.submitted_ns = index;
    }
    EXPECT_LE(make_timeline(trace).memory_bytes(), 64 * trace.events.size());
}

} // namespace
} // namespace lathe
