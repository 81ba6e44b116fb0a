// Collects events in any order, and arranges them as a Timeline.
#pragma once

#include "timeline.hpp"

#include <deque>
#include <map>
#include <optional>
#include <stop_token>
#include <unordered_map>

namespace lathe {

/// Times may count from any origin: the timeline's count from the earliest.
class TimelineBuilder {
public:
    /// Events that would need a further row in their lane are left out, with a note.
    static constexpr std::size_t most_rows = 256;
    /// The end of an event that lasts until the timeline's.
    static constexpr std::int64_t open_end = std::numeric_limits<std::int64_t>::max();

    struct Entry {
        std::size_t lane = 0;
        std::uint32_t kind = 0;
        TimeRange time;
        std::uint64_t bytes = 0;
        std::string_view detail;
        std::uint64_t call = 0; ///< As in TraceEvent.
        Timeline::Queuing queuing;
    };

    /// A point that an arrow passes: it leads from each to the next of its flow.
    struct FlowPoint {
        enum class Role : std::uint8_t { start, step, finish };
        std::uint64_t flow = 0;
        std::int64_t time = 0;
        std::uint32_t thread = 0;
        Role role = Role::start;
        bool enclosed = true; ///< Whether it means the innermost event at its time, or else the next to start.
    };

    /// Groups are shown by `order`, and lanes within them likewise. Both may be changed until build().
    struct Group : Timeline::Group {
        std::int64_t order = 0;
    };
    struct Lane {
        std::string name;
        std::size_t group = 0;
        Track track = Track::host;
        std::int64_t order = 0;
        std::uint32_t thread = 0; ///< What flow points call it. Several lanes may share one.
    };

    std::vector<Group> groups;
    std::vector<Lane> lanes;
    std::vector<Timeline::Counter> counters; ///< Their names, groups and points.
    std::vector<FlowPoint> flow_points;
    std::uint64_t dropped = 0;
    std::vector<std::string> notes;

    [[nodiscard]] std::uint32_t kind(std::string_view name, std::string_view category, std::string_view device,
                                     Activity activity, Track track);
    /// Of two events with the same times, the one added first encloses the other.
    void add(const Entry& entry);

    [[nodiscard]] std::size_t size() const { return size_; }
    /// Of the distinct names and details so far.
    [[nodiscard]] std::size_t text_bytes() const { return text_bytes_; }

    /// Leaves out groups, lanes and counters that hold nothing. Gives nothing when it is asked to stop.
    [[nodiscard]] std::optional<Timeline> build(const std::stop_token& stop = {}) &&;

private:
    struct Pending {
        Timeline::Event event;
        std::uint64_t call = 0;
    };
    struct Call {
        std::uint64_t number = 0;
        EventId event = 0;
    };

    void move_to_origin();
    [[nodiscard]] std::vector<std::size_t> place_groups();
    void place_lane(std::size_t lane, std::size_t group);
    void link_calls();
    void link_flows();
    [[nodiscard]] EventId event_at(const FlowPoint& point) const;

    Timeline timeline_;
    std::deque<std::deque<Pending>> pending_; ///< For each lane. A deque grows without holding two copies.
    std::size_t size_ = 0;
    std::size_t text_bytes_ = 0;
    std::size_t too_deep_ = 0;
    std::string key_; ///< Reused, so that finding a text allocates nothing.
    std::unordered_map<std::string, std::uint32_t> kinds_;
    std::unordered_map<std::string, std::uint32_t> details_;
    std::vector<Call> host_calls_;
    std::vector<Call> device_calls_;
    std::multimap<std::uint32_t, std::size_t> placed_threads_; ///< To lanes of the timeline.
};

/// "Thread 0", "Compute", "Copy, queue 1".
[[nodiscard]] std::string lane_name(Track track, std::uint32_t thread);

/// The host's threads come first, and then each device's kernels, copies and memory. `device_names` are by id.
[[nodiscard]] Timeline make_timeline(const Trace& trace, const std::map<std::string, std::string>& device_names = {});

} // namespace lathe
