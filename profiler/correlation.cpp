#include "correlation.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace lathe::detail {
namespace {

/// The host's events of each thread, as the trees that their nesting makes. A call's number is its index plus one.
class Calls {
public:
    explicit Calls(const std::vector<TraceEvent>& events) : events_(events), parents_(events.size() + 1) {
        std::map<std::uint32_t, std::vector<std::uint64_t>> orphans;
        for (std::uint64_t call = 1; call <= events.size(); ++call) {
            std::vector<std::uint64_t>& waiting = orphans[at(call).thread];
            for (; !waiting.empty() && at(waiting.back()).start_ns >= at(call).start_ns; waiting.pop_back()) {
                parents_[waiting.back()] = call;
            }
            waiting.push_back(call);
            by_end_[at(call).thread].push_back(call);
        }
    }

    [[nodiscard]] const TraceEvent& at(std::uint64_t call) const { return events_[call - 1]; }
    /// 0 for an outermost call.
    [[nodiscard]] std::uint64_t parent(std::uint64_t call) const { return parents_[call]; }

    /// The innermost call that was under way on a thread at some moment, or 0.
    [[nodiscard]] std::uint64_t around(std::uint32_t thread, std::int64_t time_ns) const {
        const auto calls = by_end_.find(thread);
        if (calls == by_end_.end()) {
            return 0;
        }
        const auto next_to_end = std::partition_point(calls->second.begin(), calls->second.end(),
                                                      [&](std::uint64_t call) { return at(call).end_ns < time_ns; });
        std::uint64_t call = next_to_end == calls->second.end() ? 0 : *next_to_end;
        while (call != 0 && at(call).start_ns > time_ns) {
            call = parent(call);
        }
        return call;
    }

private:
    const std::vector<TraceEvent>& events_;
    std::vector<std::uint64_t> parents_;
    std::map<std::uint32_t, std::vector<std::uint64_t>> by_end_;
};

/// The work of devices that do it within the call. An op that builds on others shows once.
std::vector<TraceEvent> work_within_calls(const std::vector<TraceEvent>& events, const Calls& calls) {
    std::vector<TraceEvent> work;
    for (const TraceEvent& event : events) {
        std::uint64_t outer = calls.parent(event.call);
        while (outer != 0 && calls.at(outer).track == Track::host) {
            outer = calls.parent(outer);
        }
        if (event.track != Track::host && outer == 0) {
            work.push_back(event);
            work.back().activity = event.track == Track::compute ? Activity::launch : Activity::transfer;
        }
    }
    return work;
}

void take_from_call(TraceEvent& event, const TraceEvent& call) {
    // A kernel keeps the name that its user gave it, and a library's kernel keeps its own.
    event.name = event.name.empty() || call.activity == Activity::launch ? call.name : event.name;
    event.device = event.device.empty() ? call.device : event.device;
    event.detail = call.activity == Activity::op ? call.name + " by " + call.detail : call.detail;
}

std::vector<TraceEvent> tie_to_calls(std::vector<DeviceWork> work, const Calls& calls) {
    std::vector<TraceEvent> events;
    std::map<std::uint64_t, std::vector<TraceEvent>> markers;
    std::vector<std::uint64_t> with_kernels;
    for (DeviceWork& piece : work) {
        TraceEvent& event = piece.event;
        event.call = calls.around(piece.enqueued_by, piece.enqueued_ns);
        if (event.call != 0) {
            take_from_call(event, calls.at(event.call));
        }
        if (!piece.marker) {
            if (event.track == Track::compute) {
                with_kernels.push_back(event.call);
            }
            events.push_back(std::move(event));
        } else if (event.call != 0 && calls.at(event.call).activity == Activity::op) {
            markers[event.call].push_back(std::move(event));
        }
    }

    const auto forget_markers_around = [&](std::uint64_t call) {
        for (; call != 0; call = calls.parent(call)) {
            markers.erase(call);
        }
    };
    std::for_each(with_kernels.begin(), with_kernels.end(), forget_markers_around);
    // Inner calls have the lower numbers, so an op within an op comes first and stands for both.
    for (const auto& [call, instants] : markers) {
        forget_markers_around(calls.parent(call));
        if (instants.size() > 1) {
            TraceEvent& event = events.emplace_back(instants.front());
            event.start_ns = instants.front().end_ns;
            event.end_ns = std::max(event.start_ns, instants.back().start_ns);
            event.detail += ", timed between two markers";
        }
    }
    return events;
}

/// Numbers the host's threads, and each device's queues, from 0 in the order in which they first appear.
void renumber_threads(std::vector<TraceEvent>& events) {
    std::map<std::string, std::map<std::uint32_t, std::uint32_t>> numbers;
    auto& of_host = numbers[""];
    for (TraceEvent& event : events) {
        auto& known = event.track == Track::host ? of_host : numbers[event.device];
        event.thread = known.emplace(event.thread, static_cast<std::uint32_t>(known.size())).first->second;
    }
}

} // namespace

void correlate(Trace& trace, std::vector<DeviceWork> work, std::int64_t origin_ns) {
    std::vector<TraceEvent>& events = trace.events;
    std::uint64_t call = 0;
    for (TraceEvent& event : events) {
        event.call = ++call;
    }
    const Calls calls(events);
    std::vector<TraceEvent> within = work_within_calls(events, calls);
    std::vector<TraceEvent> queued = tie_to_calls(std::move(work), calls);
    for (TraceEvent& event : events) {
        event.track = Track::host;
    }
    std::move(within.begin(), within.end(), std::back_inserter(events));
    std::move(queued.begin(), queued.end(), std::back_inserter(events));

    std::stable_sort(events.begin(), events.end(),
                     [](const TraceEvent& left, const TraceEvent& right) { return left.end_ns < right.end_ns; });
    renumber_threads(events);
    for (TraceEvent& event : events) {
        for (std::int64_t* time : {&event.start_ns, &event.end_ns, &event.queued_ns, &event.submitted_ns}) {
            *time = *time < 0 ? *time : std::max<std::int64_t>(*time - origin_ns, 0);
        }
    }
    for (MemorySample& sample : trace.memory) {
        sample.time_ns -= origin_ns;
    }
}

} // namespace lathe::detail
