// Random traces, and a way to compare timelines.
#pragma once

#include <lathe/profiler/timeline_builder.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <random>

namespace lathe::test {

/// Events of all lengths that nest, overlap and coincide, on two threads and two devices.
inline Trace random_trace(unsigned seed, std::size_t events) {
    std::mt19937 random(seed);
    const auto below = [&](std::int64_t limit) { return static_cast<std::int64_t>(random() % limit); };
    const std::vector<std::string> names{"gemm", "Copy \"x\"", "größe\n", "a\\b", ""};
    Trace trace{.dropped = seed % 3, .notes = std::vector<std::string>(seed % 2, "A \"note\".")};
    for (std::size_t index = 0; index < events; ++index) {
        TraceEvent event{static_cast<Activity>(below(7)), names[below(5)], below(2) == 0 ? "cuda:0" : "opencl:1"};
        event.track = static_cast<Track>(below(3));
        event.thread = static_cast<std::uint32_t>(below(2));
        event.start_ns = below(static_cast<std::int64_t>(events) * 40);
        event.end_ns = event.start_ns + below(std::int64_t{1} << below(11));
        event.bytes = below(2) * below(1000);
        event.detail = below(4) == 0 ? "x, read by k" : "";
        event.call = event.track == Track::host ? index + 1 : below(static_cast<std::int64_t>(events));
        event.queued_ns = event.track != Track::host && below(2) == 0 ? event.start_ns / 2 : -1;
        event.submitted_ns = event.queued_ns < 0 ? -1 : event.start_ns;
        trace.events.push_back(event);
        trace.memory.push_back(
            {"cuda:0", static_cast<std::int64_t>(index) * 40, static_cast<std::uint64_t>(below(999))});
    }
    return trace;
}

/// A line for each event, counter's value and note, sorted.
inline std::vector<std::string> spelled(const Timeline& timeline) {
    std::vector<std::string> lines = timeline.notes();
    lines.push_back(fmt::format("dropped {}", timeline.dropped()));
    for (const Timeline::Event& event : timeline.events()) {
        const EventId id = timeline.id_of(event);
        const Timeline::Lane& lane = timeline.lanes()[timeline.rows()[timeline.row_of(id)].lane];
        const Timeline::Kind& kind = timeline.kind_of(id);
        lines.push_back(fmt::format(
            "{}/{}/{}: {} {} {} {}-{} {} B '{}' {} {} from {}", timeline.groups()[lane.group].name, lane.name,
            timeline.row_of(id) - lane.first_row, kind.name, to_string(kind.activity), kind.device, event.time.start,
            event.time.end, event.bytes, timeline.detail(id), timeline.queuing(id).queued,
            timeline.queuing(id).submitted, event.cause == no_event ? -1 : timeline.events()[event.cause].time.start));
    }
    for (const Timeline::Counter& counter : timeline.counters()) {
        for (const Timeline::Point& point : counter.points) {
            lines.push_back(fmt::format("{}/{} {} {}", timeline.groups()[counter.group].name, counter.name, point.time,
                                        point.value));
        }
    }
    std::sort(lines.begin(), lines.end());
    return lines;
}

} // namespace lathe::test
