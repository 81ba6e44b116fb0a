// A trace arranged for viewing: compact events in rows where none overlaps another, indexed so that the cost of
// looking at a stretch of time follows the pixels and not the events.
#pragma once

#include "trace.hpp"

#include <limits>
#include <span>

namespace lathe {

/// An index into Timeline::events().
using EventId = std::uint32_t;
constexpr EventId no_event = std::numeric_limits<EventId>::max();

/// Nanoseconds from the timeline's start.
struct TimeRange {
    std::int64_t start = 0;
    std::int64_t end = 0;

    [[nodiscard]] std::int64_t length() const { return end - start; }
    bool operator==(const TimeRange&) const = default;
};

/// Made by a TimelineBuilder, and unchangeable from then on, so any thread may read it.
class Timeline {
public:
    /// What many events have in common.
    struct Kind {
        std::string name;
        std::string category; ///< The activity, or a file's own word for it.
        std::string device;   ///< Where it ran or, on the host, the device that it concerns.
        Activity activity = Activity::range;
        Track track = Track::host;
    };

    struct Event {
        TimeRange time;
        std::uint64_t bytes = 0;
        std::uint32_t kind = 0;
        std::uint32_t detail = 0;  ///< For detail().
        std::uint32_t queuing = 0; ///< For queuing().
        EventId cause = no_event;  ///< The host call that enqueued it, or the start of a file's arrow.
    };

    /// When device work entered its queue, and when it was handed to the device.
    struct Queuing {
        static constexpr std::int64_t unknown = std::numeric_limits<std::int64_t>::min();
        std::int64_t queued = unknown;
        std::int64_t submitted = unknown;
    };

    /// The host, a device, or another process of a file.
    struct Group {
        std::string name;
        std::string description;
        std::string device; ///< Its id; empty for what is no device.
    };

    /// A thread, or the kernels or the copies of a queue. Nested events lie in the rows below their parents'.
    struct Lane {
        std::string name;
        std::size_t group = 0;
        Track track = Track::host;
        std::size_t first_row = 0;
        std::size_t rows = 0;
    };

    /// Events `first` up to `last`, in the order of time.
    struct Row {
        std::size_t lane = 0;
        EventId first = 0;
        EventId last = 0;
        std::vector<std::size_t> levels; ///< Where each level of its tree starts among all nodes.
    };

    struct Point {
        std::int64_t time = 0;
        double value = 0;
    };

    /// A value that holds from each point until the next.
    struct Counter {
        std::string name;
        std::size_t group = 0;
        bool bytes = false;
        double low = 0; ///< These two include zero.
        double high = 0;
        std::vector<Point> points;
        std::vector<std::vector<double>> peaks; ///< Its tree: each level has the highest of eight below.
    };

    /// One event, or neighbours that are too short to be told apart.
    struct Piece {
        TimeRange time;
        std::int64_t busy = 0; ///< The sum of the durations; of several, to about seven digits.
        EventId first = 0;
        std::uint32_t count = 0;
        std::uint32_t kind = 0; ///< Of one of the longest.
        bool matches = true;
    };

    /// The first of points that are too close to be told apart, their peak, and the value that they leave.
    struct Step {
        std::int64_t time = 0;
        double peak = 0;
        double value = 0;
    };

    struct Matches {
        std::vector<bool> kinds;
        std::vector<bool> details;
        std::vector<bool> nodes;
        std::uint64_t count = 0;

        [[nodiscard]] bool holds(const Event& event) const { return kinds[event.kind] || details[event.detail]; }
    };

    [[nodiscard]] TimeRange whole() const { return {0, length_}; }
    [[nodiscard]] std::span<const Event> events() const { return events_; }
    [[nodiscard]] const std::vector<Kind>& kinds() const { return kinds_; }
    [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
    /// In the order of their groups.
    [[nodiscard]] const std::vector<Lane>& lanes() const { return lanes_; }
    [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
    [[nodiscard]] const std::vector<Counter>& counters() const { return counters_; }
    [[nodiscard]] std::uint64_t dropped() const { return dropped_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

    [[nodiscard]] const Kind& kind_of(EventId event) const { return kinds_[events_[event].kind]; }
    [[nodiscard]] std::size_t row_of(EventId event) const;
    /// An op's implementation, what caused an implicit transfer, or a file's arguments as lines of "name: value".
    [[nodiscard]] const std::string& detail(EventId event) const { return details_[events_[event].detail]; }
    [[nodiscard]] const Queuing& queuing(EventId event) const { return queuings_[events_[event].queuing]; }
    /// The events whose cause it is.
    [[nodiscard]] std::span<const EventId> effects(EventId event) const;
    /// The events of a row that touch `range`.
    [[nodiscard]] std::span<const Event> within(std::size_t row, TimeRange range) const;
    [[nodiscard]] EventId id_of(const Event& event) const { return static_cast<EventId>(&event - events_.data()); }

    /// Replaces `pieces` with a row's events in `range`. An event longer than `grain` is a piece by itself. Shorter
    /// ones are folded, so that there are at most two pieces for each grain. `matches` may be null.
    void fold(std::size_t row, TimeRange range, std::int64_t grain, const Matches* matches,
              std::vector<Piece>& pieces) const;
    /// The same for a counter, from the point in force at the range's start.
    void fold_counter(std::size_t counter, TimeRange range, std::int64_t grain, std::vector<Step>& steps) const;

    /// The events that have `text` in their name, category or detail, whatever the case of its ASCII letters.
    [[nodiscard]] Matches search(std::string_view text) const;
    /// The match that starts next after `from`, or last before it, going round at the ends. `from` may be no_event.
    [[nodiscard]] EventId next_match(const Matches& matches, EventId from, bool forward) const;

    /// The memory that it holds, texts and indexes included.
    [[nodiscard]] std::size_t memory_bytes() const;

private:
    friend class TimelineBuilder;
    class Folding;

    /// Sums up eight events, or eight nodes of the level below.
    struct Node {
        TimeRange time;
        float busy = 0; ///< Eight bytes here would take the worst case past 64 an event.
        std::uint32_t kind = 0;
    };

    void index();
    void index_row(Row& row);
    [[nodiscard]] EventId scan(const Row& row, const Matches& matches, std::int64_t from, bool forward) const;

    std::int64_t length_ = 0;
    std::vector<Event> events_; ///< Row after row.
    std::vector<Node> nodes_;
    std::vector<EventId> effects_; ///< Every event that has a cause, in the order of the causes.
    std::vector<Kind> kinds_;
    std::vector<std::string> details_{""};
    std::vector<Queuing> queuings_{Queuing{Queuing::unknown, Queuing::unknown}};
    std::vector<Group> groups_;
    std::vector<Lane> lanes_;
    std::vector<Row> rows_;
    std::vector<Counter> counters_;
    std::uint64_t dropped_ = 0;
    std::vector<std::string> notes_;
};

} // namespace lathe
