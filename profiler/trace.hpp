// What a recording holds: events of the host and of devices, on one clock.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

enum class Activity : std::uint8_t { compile, allocation, transfer, launch, op, wait, range };

[[nodiscard]] std::string_view to_string(Activity activity);

/// Where an event took place: on a thread of the host, or in a device's kernels or copies.
enum class Track : std::uint8_t { host, compute, copy };

[[nodiscard]] std::string_view to_string(Track track);

struct TraceEvent {
    Activity activity = Activity::range;
    std::string name;
    std::string device;        ///< The device's id; empty for work that concerns none.
    std::string detail;        ///< An op's implementation, or the access that caused an implicit transfer.
    std::int64_t start_ns = 0; ///< Counted from the start of the recording.
    std::int64_t end_ns = 0;
    std::uint64_t bytes = 0;
    std::uint32_t thread = 0; ///< Numbers the host's threads, or a device's queues.
    Track track = Track::host;
    /// A host event's own number, from 1. Device work has the number of the call that enqueued it, or 0.
    std::uint64_t call = 0;
    std::int64_t queued_ns = -1;    ///< When device work entered its queue; negative when the driver does not tell.
    std::int64_t submitted_ns = -1; ///< When it was handed to the device; likewise.
};

/// What a device's buffers hold from this moment on.
struct MemorySample {
    std::string device;
    std::int64_t time_ns = 0;
    std::uint64_t bytes = 0;
};

struct Trace {
    std::vector<TraceEvent> events;   ///< In the order in which they ended.
    std::uint64_t dropped = 0;        ///< Events that did not fit the recorder's capacity or a driver's buffers.
    std::vector<MemorySample> memory; ///< In the order of time.
    std::vector<std::string> notes;   ///< Sentences on what is missing from the trace, and why.
};

} // namespace lathe
