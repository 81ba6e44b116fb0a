// Where the time of a stretch of a timeline went.
#pragma once

#include "timeline.hpp"

namespace lathe {

/// Times are nanoseconds, and count only the part of an event that lies in the stretch.
struct Totals {
    struct OfKind {
        std::uint32_t kind = 0;
        std::uint64_t count = 0;
        double time = 0;
        double own_time = 0; ///< Without the time of the events nested in them.
        double bytes = 0;    ///< Of an event that is cut, the same share as of its time.
    };

    /// The three times exclude each other, however many queues were at work.
    struct OfDevice {
        std::size_t group = 0;
        std::int64_t only_computing = 0;
        std::int64_t only_copying = 0;
        std::int64_t both = 0;
        double bytes = 0; ///< That it copied.
    };

    TimeRange range;
    std::uint64_t events = 0;
    std::vector<OfKind> kinds;     ///< The longest first.
    std::vector<OfDevice> devices; ///< Every group that has a compute or a copy lane.
};

/// Looks at every event in `range`, so it is no job for each frame.
[[nodiscard]] Totals totals_of(const Timeline& timeline, TimeRange range);

/// The durations of a kind's events in `range`, in nanoseconds.
[[nodiscard]] std::vector<double> durations_of(const Timeline& timeline, std::uint32_t kind, TimeRange range);

/// The longest of a kind's events in `range`, or no_event.
[[nodiscard]] EventId longest_of(const Timeline& timeline, std::uint32_t kind, TimeRange range);

} // namespace lathe
