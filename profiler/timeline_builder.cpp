#include "timeline_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

namespace lathe {
namespace {

constexpr std::size_t unused = std::numeric_limits<std::size_t>::max();

/// The indices of `elements`, in the order of `key`.
template <typename Element, typename Key>
std::vector<std::size_t> ranked(const std::vector<Element>& elements, const Key& key) {
    std::vector<std::size_t> order(elements.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::stable_sort(order.begin(), order.end(),
                     [&](std::size_t a, std::size_t b) { return key(elements[a]) < key(elements[b]); });
    return order;
}

} // namespace

std::uint32_t TimelineBuilder::kind(std::string_view name, std::string_view category, std::string_view device,
                                    Activity activity, Track track) {
    key_ = {static_cast<char>(activity), static_cast<char>(track)};
    for (const std::string_view part : {name, category, device}) {
        key_.append(std::to_string(part.size())).append(1, ':').append(part);
    }
    const auto [place, added] = kinds_.try_emplace(key_, static_cast<std::uint32_t>(kinds_.size()));
    if (added) {
        text_bytes_ += key_.size();
        timeline_.kinds_.push_back({std::string(name), std::string(category), std::string(device), activity, track});
    }
    return place->second;
}

void TimelineBuilder::add(const Entry& entry) {
    Timeline::Event event{{entry.time.start, std::max(entry.time.start, entry.time.end)}, entry.bytes, entry.kind};
    if (!entry.detail.empty()) {
        key_ = entry.detail;
        const auto [place, added] = details_.try_emplace(key_, static_cast<std::uint32_t>(details_.size() + 1));
        if (added) {
            text_bytes_ += key_.size();
            timeline_.details_.push_back(key_);
        }
        event.detail = place->second;
    }
    if (entry.queuing.queued != Timeline::Queuing::unknown || entry.queuing.submitted != Timeline::Queuing::unknown) {
        event.queuing = static_cast<std::uint32_t>(timeline_.queuings_.size());
        timeline_.queuings_.push_back(entry.queuing);
    }
    if (entry.lane >= pending_.size()) {
        pending_.resize(entry.lane + 1);
    }
    pending_[entry.lane].push_back({event, entry.call});
    ++size_;
}

void TimelineBuilder::move_to_origin() {
    TimeRange all{open_end, std::numeric_limits<std::int64_t>::min()};
    const auto include = [&](std::int64_t time) { all = {std::min(all.start, time), std::max(all.end, time)}; };
    for (const std::deque<Pending>& lane : pending_) {
        for (const Pending& pending : lane) {
            const TimeRange time = pending.event.time;
            include(time.start);
            include(time.end == open_end ? time.start : time.end);
        }
    }
    for (const Timeline::Counter& counter : counters) {
        for (const Timeline::Point& point : counter.points) {
            include(point.time);
        }
    }
    if (all.start > all.end) {
        return;
    }
    timeline_.length_ = all.length();
    for (std::deque<Pending>& lane : pending_) {
        for (Pending& pending : lane) {
            TimeRange& time = pending.event.time;
            time = {time.start - all.start, std::min(time.end, all.end) - all.start};
        }
    }
    for (Timeline::Counter& counter : counters) {
        for (Timeline::Point& point : counter.points) {
            point.time -= all.start;
        }
    }
    for (FlowPoint& point : flow_points) {
        point.time -= all.start;
    }
    for (Timeline::Queuing& queuing : timeline_.queuings_) {
        for (std::int64_t* time : {&queuing.queued, &queuing.submitted}) {
            *time -= *time == Timeline::Queuing::unknown ? 0 : all.start;
        }
    }
}

/// Gives each group's place in the timeline.
std::vector<std::size_t> TimelineBuilder::place_groups() {
    std::vector<std::size_t> places(groups.size(), unused);
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
        if (!pending_[lane].empty()) {
            places[lanes[lane].group] = 0;
        }
    }
    for (const Timeline::Counter& counter : counters) {
        places[counter.group] = 0;
    }
    for (const std::size_t group : ranked(groups, [](const Group& one) { return one.order; })) {
        if (places[group] != unused) {
            places[group] = timeline_.groups_.size();
            timeline_.groups_.push_back({groups[group].name, groups[group].description, groups[group].device});
        }
    }
    return places;
}

void TimelineBuilder::place_lane(std::size_t lane, std::size_t group) {
    std::deque<Pending> events = std::move(pending_[lane]);
    const auto outer_first = [](const Pending& a, const Pending& b) {
        return std::tie(a.event.time.start, b.event.time.end) < std::tie(b.event.time.start, a.event.time.end);
    };
    if (!std::is_sorted(events.begin(), events.end(), outer_first)) {
        std::stable_sort(events.begin(), events.end(), outer_first);
    }
    // Each takes the first row that is free. For nested events that is their depth, and those that overlap only partly
    // get no more rows than they need. The row is kept in `cause` meanwhile.
    std::vector<std::int64_t> ends;
    std::vector<EventId> sizes;
    for (Pending& pending : events) {
        const TimeRange time = pending.event.time;
        const std::size_t depth =
            std::find_if(ends.begin(), ends.end(), [&](std::int64_t end) { return end <= time.start; }) - ends.begin();
        if (depth == most_rows) {
            ++too_deep_;
            continue;
        }
        if (depth == ends.size()) {
            ends.emplace_back();
            sizes.emplace_back();
        }
        ends[depth] = time.end;
        ++sizes[depth];
        pending.event.cause = static_cast<EventId>(depth);
    }

    const std::size_t first_row = timeline_.rows_.size();
    for (const EventId size : sizes) {
        const auto first = static_cast<EventId>(timeline_.events_.size());
        timeline_.rows_.push_back({timeline_.lanes_.size(), first, first});
        timeline_.events_.resize(std::size_t{first} + size);
    }
    std::vector<Call>& calls = lanes[lane].track == Track::host ? host_calls_ : device_calls_;
    for (Pending& pending : events) {
        if (const EventId depth = std::exchange(pending.event.cause, no_event); depth != no_event) {
            const EventId id = timeline_.rows_[first_row + depth].last++;
            timeline_.events_[id] = pending.event;
            if (pending.call != 0) {
                calls.push_back({pending.call, id});
            }
        }
    }
    placed_threads_.emplace(lanes[lane].thread, timeline_.lanes_.size());
    timeline_.lanes_.push_back({lanes[lane].name, group, lanes[lane].track, first_row, sizes.size()});
}

void TimelineBuilder::link_calls() {
    const auto by_number = [](const Call& a, const Call& b) { return a.number < b.number; };
    std::stable_sort(host_calls_.begin(), host_calls_.end(), by_number);
    for (const Call& work : device_calls_) {
        const auto call = std::lower_bound(host_calls_.begin(), host_calls_.end(), work, by_number);
        if (call != host_calls_.end() && call->number == work.number) {
            timeline_.events_[work.event].cause = call->event;
        }
    }
    host_calls_ = device_calls_ = std::vector<Call>();
}

EventId TimelineBuilder::event_at(const FlowPoint& point) const {
    const Timeline::Event* best = nullptr;
    const auto [first, last] = placed_threads_.equal_range(point.thread);
    for (auto placed = first; placed != last; ++placed) {
        const Timeline::Lane& lane = timeline_.lanes_[placed->second];
        for (std::size_t row = lane.first_row; row < lane.first_row + lane.rows; ++row) {
            const auto near = timeline_.within(row, {point.time, point.enclosed ? point.time : open_end});
            if (point.enclosed) {
                best = !near.empty() && (best == nullptr || near.back().time.start >= best->time.start) ? &near.back()
                                                                                                        : best;
                continue;
            }
            const auto next = std::partition_point(
                near.begin(), near.end(), [&](const Timeline::Event& event) { return event.time.start < point.time; });
            best = next != near.end() && (best == nullptr || next->time.start < best->time.start) ? &*next : best;
        }
    }
    return best == nullptr ? no_event : timeline_.id_of(*best);
}

void TimelineBuilder::link_flows() {
    std::sort(flow_points.begin(), flow_points.end(), [](const FlowPoint& a, const FlowPoint& b) {
        return std::tie(a.flow, a.time, a.role) < std::tie(b.flow, b.time, b.role);
    });
    for (std::size_t index = 1; index < flow_points.size(); ++index) {
        const FlowPoint& from = flow_points[index - 1];
        const FlowPoint& to = flow_points[index];
        if (from.flow != to.flow || from.role == FlowPoint::Role::finish || to.role == FlowPoint::Role::start) {
            continue;
        }
        if (const EventId effect = event_at(to); effect != no_event && timeline_.events_[effect].cause == no_event) {
            const EventId cause = event_at(from);
            timeline_.events_[effect].cause = cause == effect ? no_event : cause;
        }
    }
}

std::optional<Timeline> TimelineBuilder::build(const std::stop_token& stop) && {
    pending_.resize(lanes.size());
    std::erase_if(counters, [](const Timeline::Counter& counter) { return counter.points.empty(); });
    move_to_origin();
    const std::vector<std::size_t> places = place_groups();
    timeline_.events_.reserve(size_);
    for (const std::size_t lane :
         ranked(lanes, [&](const Lane& one) { return std::tuple(places[one.group], one.order, one.track); })) {
        if (stop.stop_requested()) {
            return std::nullopt;
        }
        if (!pending_[lane].empty()) {
            place_lane(lane, places[lanes[lane].group]);
        }
    }
    link_calls();
    link_flows();
    if (stop.stop_requested()) {
        return std::nullopt;
    }
    for (Timeline::Counter& counter : counters) {
        counter.group = places[counter.group];
        counter.points.shrink_to_fit();
        std::stable_sort(counter.points.begin(), counter.points.end(),
                         [](const Timeline::Point& a, const Timeline::Point& b) { return a.time < b.time; });
    }
    if (too_deep_ > 0) {
        notes.push_back(fmt::format("Events nested more than {} deep are left out: {}.", most_rows, too_deep_));
    }
    timeline_.counters_ = std::move(counters);
    timeline_.dropped_ = dropped;
    timeline_.notes_ = std::move(notes);
    timeline_.queuings_.shrink_to_fit();
    timeline_.index();
    return std::move(timeline_);
}

std::string lane_name(Track track, std::uint32_t thread) {
    if (track == Track::host) {
        return fmt::format("Thread {}", thread);
    }
    const char* work = track == Track::compute ? "Compute" : "Copy";
    return thread == 0 ? work : fmt::format("{}, queue {}", work, thread);
}

Timeline make_timeline(const Trace& trace, const std::map<std::string, std::string>& device_names) {
    TimelineBuilder builder;
    builder.groups.push_back({{"Host"}});
    std::map<std::string_view, std::size_t> devices;
    const auto group_of = [&](const std::string& device) {
        const auto [place, added] = devices.try_emplace(device, builder.groups.size());
        if (added) {
            const auto name = device_names.find(device);
            builder.groups.push_back(
                {{device, name == device_names.end() ? "" : name->second, device}, TimelineBuilder::open_end});
        }
        return place->second;
    };
    const auto known = [](std::int64_t time) { return time < 0 ? Timeline::Queuing::unknown : time; };

    std::map<std::tuple<std::size_t, std::uint32_t, Track>, std::size_t> lanes;
    // Backwards, since what encloses an event ends after it.
    for (std::size_t index = trace.events.size(); index > 0; --index) {
        const TraceEvent& event = trace.events[index - 1];
        const std::size_t group = event.track == Track::host ? 0 : group_of(event.device);
        const auto [lane, added] = lanes.try_emplace({group, event.thread, event.track}, lanes.size());
        if (added) {
            builder.lanes.push_back({lane_name(event.track, event.thread), group, event.track, event.thread});
        }
        // Devices stand in the order in which they get to work.
        builder.groups[group].order = std::min(builder.groups[group].order, event.start_ns);
        builder.add({lane->second,
                     builder.kind(event.name, to_string(event.activity), event.device, event.activity, event.track),
                     {event.start_ns, event.end_ns},
                     event.bytes,
                     event.detail,
                     event.call,
                     {known(event.queued_ns), known(event.submitted_ns)}});
    }
    builder.groups.front().order = std::numeric_limits<std::int64_t>::min();

    std::map<std::size_t, std::size_t> counters;
    for (const MemorySample& sample : trace.memory) {
        const auto [counter, added] = counters.try_emplace(group_of(sample.device), counters.size());
        if (added) {
            builder.counters.push_back({"Memory in use", counter->first, true});
        }
        builder.counters[counter->second].points.push_back({sample.time_ns, static_cast<double>(sample.bytes)});
    }
    builder.dropped = trace.dropped;
    builder.notes = trace.notes;
    return *std::move(builder).build();
}

} // namespace lathe
