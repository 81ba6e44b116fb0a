#include "timeline_totals.hpp"

#include <algorithm>
#include <map>

namespace lathe {
namespace {

/// Stretches in the order of time that do not overlap.
using Cover = std::vector<TimeRange>;

Cover joined(const Cover& a, const Cover& b) {
    Cover all(a.size() + b.size());
    std::merge(a.begin(), a.end(), b.begin(), b.end(), all.begin(),
               [](TimeRange first, TimeRange second) { return first.start < second.start; });
    std::size_t kept = 0;
    for (const TimeRange range : all) {
        if (kept > 0 && range.start <= all[kept - 1].end) {
            all[kept - 1].end = std::max(all[kept - 1].end, range.end);
        } else {
            all[kept++] = range;
        }
    }
    all.resize(kept);
    return all;
}

std::int64_t length_of(const Cover& cover) {
    std::int64_t length = 0;
    for (const TimeRange range : cover) {
        length += range.length();
    }
    return length;
}

TimeRange clipped(TimeRange time, TimeRange range) {
    return {std::max(time.start, range.start), std::min(time.end, range.end)};
}

/// An event that only touches an end of the range is outside, unless it is an instant.
bool inside(TimeRange time, TimeRange range) {
    return clipped(time, range).length() > 0 || time.length() == 0;
}

/// The time in `range` of the events that lie inside `outer`. It takes those that start before its end off `events`.
std::int64_t take_nested(std::span<const Timeline::Event>& events, TimeRange outer, TimeRange range) {
    std::int64_t time = 0;
    for (; !events.empty() && events.front().time.start < outer.end; events = events.subspan(1)) {
        if (const TimeRange inner = events.front().time; clipped(inner, outer) == inner) {
            time += clipped(inner, range).length();
        }
    }
    return time;
}

template <typename Visit>
void visit_kind(const Timeline& timeline, std::uint32_t kind, TimeRange range, const Visit& visit) {
    for (std::size_t row = 0; row < timeline.rows().size(); ++row) {
        for (const Timeline::Event& event : timeline.within(row, range)) {
            if (event.kind == kind && inside(event.time, range)) {
                visit(event);
            }
        }
    }
}

struct Work {
    Cover computing;
    Cover copying;
    double bytes = 0;
};

} // namespace

Totals totals_of(const Timeline& timeline, TimeRange range) {
    Totals totals{range};
    totals.kinds.resize(timeline.kinds().size());
    std::map<std::size_t, Work> devices;
    for (std::size_t row = 0; row < timeline.rows().size(); ++row) {
        const Timeline::Lane& lane = timeline.lanes()[timeline.rows()[row].lane];
        std::span<const Timeline::Event> below;
        if (row + 1 < lane.first_row + lane.rows) {
            below = timeline.within(row + 1, range);
        }
        Cover busy;
        double bytes = 0;
        for (const Timeline::Event& event : timeline.within(row, range)) {
            if (!inside(event.time, range)) {
                continue;
            }
            const TimeRange part = clipped(event.time, range);
            const auto time = static_cast<double>(part.length());
            const double moved = static_cast<double>(event.bytes) *
                                 (part == event.time ? 1 : time / static_cast<double>(event.time.length()));
            Totals::OfKind& total = totals.kinds[event.kind];
            const auto own = static_cast<double>(part.length() - take_nested(below, event.time, range));
            total = {event.kind, total.count + 1, total.time + time, total.own_time + own, total.bytes + moved};
            ++totals.events;
            // A range or a wait on a device's lane is no work.
            const Activity activity = timeline.kinds()[event.kind].activity;
            if (lane.track != Track::host && activity != Activity::range && activity != Activity::wait) {
                busy.push_back(part);
                bytes += moved;
            }
        }
        if (lane.track == Track::compute) {
            devices[lane.group].computing = joined(devices[lane.group].computing, busy);
        } else if (lane.track == Track::copy) {
            devices[lane.group].copying = joined(devices[lane.group].copying, busy);
            devices[lane.group].bytes += bytes;
        }
    }
    std::erase_if(totals.kinds, [](const Totals::OfKind& total) { return total.count == 0; });
    std::stable_sort(totals.kinds.begin(), totals.kinds.end(),
                     [](const Totals::OfKind& a, const Totals::OfKind& b) { return a.time > b.time; });
    totals.devices.reserve(devices.size());
    for (const auto& [group, work] : devices) {
        const std::int64_t either = length_of(joined(work.computing, work.copying));
        const std::int64_t only_computing = either - length_of(work.copying);
        const std::int64_t only_copying = either - length_of(work.computing);
        totals.devices.push_back(
            {group, only_computing, only_copying, either - only_computing - only_copying, work.bytes});
    }
    return totals;
}

std::vector<double> durations_of(const Timeline& timeline, std::uint32_t kind, TimeRange range) {
    std::vector<double> durations;
    visit_kind(timeline, kind, range,
               [&](const Timeline::Event& event) { durations.push_back(static_cast<double>(event.time.length())); });
    return durations;
}

EventId longest_of(const Timeline& timeline, std::uint32_t kind, TimeRange range) {
    EventId longest = no_event;
    visit_kind(timeline, kind, range, [&](const Timeline::Event& event) {
        if (longest == no_event || event.time.length() > timeline.events()[longest].time.length()) {
            longest = timeline.id_of(event);
        }
    });
    return longest;
}

} // namespace lathe
