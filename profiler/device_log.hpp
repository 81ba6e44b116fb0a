// How backends add to a recording. They tell what their devices did and when it was asked for, and the recorder finds
// the host's call behind each piece of work.
#pragma once

#include "recorder.hpp"

#include <memory>

namespace lathe {

struct DeviceWork {
    /// With times as now_ns() counts them, and any number that tells queues apart as `thread`. An empty device or name
    /// is taken from the call.
    TraceEvent event;
    std::int64_t enqueued_ns = 0;  ///< A moment within the driver call that enqueued it.
    std::uint32_t enqueued_by = 0; ///< The os_thread() that made that call.
    /// An instant, not work. Two of them in an op that shows no kernels stand for the kernels of a library.
    bool marker = false;
};

struct DeviceRecords {
    std::vector<DeviceWork> work;
    std::uint64_t dropped = 0;
};

/// Lives until its recording ends.
class DeviceLog {
public:
    DeviceLog() = default;
    DeviceLog(const DeviceLog&) = delete;
    DeviceLog& operator=(const DeviceLog&) = delete;
    virtual ~DeviceLog() = default;

    /// Waits for the work and adds it. Called at most once. What it throws becomes a note of the trace.
    virtual void collect(DeviceRecords& records) = 0;
};

struct RecordingInfo {
    std::size_t capacity = 0;
    Probes probes = Probes::off;
};

/// Tells recordings apart. 0 while there is none.
[[nodiscard]] std::uint64_t recording_number();
[[nodiscard]] RecordingInfo recording_info();

/// These two do nothing while there is no recording. A note is kept once.
void add_device_log(std::shared_ptr<DeviceLog> log);
void add_trace_note(const std::string& note);

/// Keeps count of what a device's buffers hold, so that a recording also knows of those that are older than it.
void count_memory(const std::string& device, std::int64_t change);

/// The system's number for the calling thread.
[[nodiscard]] std::uint32_t os_thread();

} // namespace lathe
