#include "queue_log.hpp"

#include <algorithm>
#include <array>
#include <atomic>

namespace lathe::opencl {

std::int64_t profiled_time(cl_event event, cl_profiling_info which) {
    cl_ulong nanoseconds = 0;
    check(clGetEventProfilingInfo(event, which, sizeof nanoseconds, &nanoseconds, nullptr), "clGetEventProfilingInfo");
    return static_cast<std::int64_t>(nanoseconds);
}

cl_event enqueue_marker(cl_command_queue queue, cl_mem scratch) {
    cl_event event = nullptr;
    check(clEnqueueBarrierWithWaitList(queue, 0, nullptr, scratch == nullptr ? &event : nullptr),
          "clEnqueueBarrierWithWaitList");
    if (scratch != nullptr) {
        // NVIDIA stamps a barrier when the host handles it. Only a command that reaches the device has its clock.
        const cl_uint zero = 0;
        check(clEnqueueFillBuffer(queue, scratch, &zero, sizeof zero, 0, sizeof zero, 0, nullptr, &event),
              "clEnqueueFillBuffer");
    }
    return event;
}

QueueLog::QueueLog(cl_command_queue queue, cl_mem scratch, std::string device) : device_(std::move(device)) {
    check(clRetainCommandQueue(queue), "clRetainCommandQueue");
    queue_.reset(queue);
    if (scratch != nullptr) {
        check(clRetainMemObject(scratch), "clRetainMemObject");
        scratch_.reset(scratch);
    }
    const Span span(Activity::wait, "read the clock", device_);
    first_reading_ = read_clock();
}

ClockReading QueueLog::read_clock() const {
    struct Enqueueing {
        std::int64_t before_ns;
        std::int64_t queued_ns;
        std::int64_t after_ns;
    };
    std::array<Enqueueing, 8> trips{};
    ClockReading reading;
    check(clFinish(queue_.get()), "clFinish");
    for (Enqueueing& trip : trips) {
        trip.before_ns = now_ns();
        const Owned<cl_event> marker(enqueue_marker(queue_.get(), scratch_.get()));
        trip.after_ns = now_ns();
        check(clFinish(queue_.get()), "clFinish");
        const std::int64_t finished_ns = now_ns();
        reading.observe(trip.before_ns, profiled_time(marker.get(), CL_PROFILING_COMMAND_START),
                        profiled_time(marker.get(), CL_PROFILING_COMMAND_END), finished_ns);
        trip.queued_ns = profiled_time(marker.get(), CL_PROFILING_COMMAND_QUEUED);
    }
    // The time of queueing is known far more closely, but a driver may take it from another clock than the device's.
    for (const Enqueueing& trip : trips) {
        reading.refine(trip.before_ns, trip.queued_ns, trip.after_ns);
    }
    return reading;
}

void QueueLog::add(const Command& command, cl_event event) {
    const std::scoped_lock lock(mutex_);
    if (entries_.size() >= capacity_) {
        ++dropped_;
        return;
    }
    check(clRetainEvent(event), "clRetainEvent");
    entries_.push_back({command, Owned<cl_event>(event), now_ns(), os_thread()});
}

void QueueLog::collect(DeviceRecords& records) {
    static std::atomic<std::uint32_t> queues{0};
    const std::uint32_t number = queues++;
    const std::scoped_lock lock(mutex_);
    records.dropped += dropped_;
    const ClockReading last_reading = read_clock();
    for (const Entry& entry : entries_) {
        const auto time = [&](cl_profiling_info which) {
            return to_host_ns(profiled_time(entry.event.get(), which), first_reading_, last_reading);
        };
        const Command& command = entry.command;
        TraceEvent event{.activity = command.track == Track::compute ? Activity::launch : Activity::transfer,
                         .name = command.name,
                         .device = device_,
                         .start_ns = time(CL_PROFILING_COMMAND_START),
                         .end_ns = time(CL_PROFILING_COMMAND_END),
                         .bytes = command.bytes,
                         .thread = number,
                         .track = command.track};
        event.submitted_ns = std::min(time(CL_PROFILING_COMMAND_SUBMIT), event.start_ns);
        event.queued_ns = std::min(time(CL_PROFILING_COMMAND_QUEUED), event.submitted_ns);
        records.work.push_back({std::move(event), entry.enqueued_ns, entry.thread, command.marker});
    }
}

} // namespace lathe::opencl
