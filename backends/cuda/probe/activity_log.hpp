// Every kernel, copy and fill of this process's GPUs, those of vendor libraries included, from CUPTI's activity
// records.
#pragma once

#include <lathe/compute/device.hpp>
#include <lathe/profiler/clock_fit.hpp>
#include <lathe/profiler/device_log.hpp>

#include <mutex>

namespace lathe::cuda {

/// CUPTI serves a whole process, so only one of these may exist at a time.
class ActivityLog final : public DeviceLog {
public:
    /// Throws a device Error when CUPTI refuses.
    explicit ActivityLog(RecordingInfo info);
    ~ActivityLog() override;

    /// Makes collect() wait for this device.
    void include(const Device& device);
    void collect(DeviceRecords& records) override;

private:
    Probes probes_;
    ClockReading first_reading_;
    std::mutex mutex_;
    std::vector<Device> devices_;
};

} // namespace lathe::cuda
