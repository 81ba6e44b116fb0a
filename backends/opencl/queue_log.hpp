// What one command queue did during a recording, from OpenCL's event profiling.
#pragma once

#include "api.hpp"

#include <lathe/profiler/clock_fit.hpp>
#include <lathe/profiler/device_log.hpp>

#include <mutex>

namespace lathe::opencl {

/// One of an event's times, on its device's clock.
[[nodiscard]] std::int64_t profiled_time(cl_event event, cl_profiling_info which);

/// Enqueues a command that does nothing and is stamped by the device. `scratch` is a word that it may write, or null.
[[nodiscard]] cl_event enqueue_marker(cl_command_queue queue, cl_mem scratch);

struct Command {
    Track track = Track::compute;
    const char* name = ""; ///< Empty for a kernel or a marker.
    std::size_t bytes = 0;
    bool marker = false;
};

class QueueLog final : public DeviceLog {
public:
    /// Waits for the queue, to read its device's clock.
    QueueLog(cl_command_queue queue, cl_mem scratch, std::string device);

    /// Just after the command was enqueued, on the same thread.
    void add(const Command& command, cl_event event);
    void collect(DeviceRecords& records) override;

private:
    struct Entry {
        Command command;
        Owned<cl_event> event;
        std::int64_t enqueued_ns;
        std::uint32_t thread;
    };

    [[nodiscard]] ClockReading read_clock() const;

    Owned<cl_command_queue> queue_;
    Owned<cl_mem> scratch_;
    std::string device_;
    std::size_t capacity_ = recording_info().capacity;
    ClockReading first_reading_;
    std::mutex mutex_;
    std::vector<Entry> entries_;
    std::uint64_t dropped_ = 0;
};

} // namespace lathe::opencl
