#include "activity_log.hpp"

#include "../api.hpp"
#include "cupti_api.hpp"

#include <lathe/compute/cxx_signature.hpp>

#include <cupti.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace lathe::cuda {
namespace {

#if CUPTI_API_VERSION >= 130000
using KernelRecord = CUpti_ActivityKernel10;
#else
using KernelRecord = CUpti_ActivityKernel9;
#endif

/// The calls come first, so that no work is recorded without its call. Libraries launch through the runtime.
std::array<CUpti_ActivityKind, 6> kinds_for(Probes probes) {
    return {CUPTI_ACTIVITY_KIND_DRIVER,
            CUPTI_ACTIVITY_KIND_RUNTIME,
            probes == Probes::serial ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
            CUPTI_ACTIVITY_KIND_MEMCPY,
            CUPTI_ACTIVITY_KIND_MEMSET,
            CUPTI_ACTIVITY_KIND_SYNCHRONIZATION};
}

struct ApiCall {
    std::int64_t start_ns;
    std::int64_t end_ns;
    std::uint32_t thread;
};

/// What CUPTI's own thread has handed over. Times are CUPTI's, names are mangled, and `call` is a correlation id.
struct Harvest {
    std::size_t capacity = 0;
    std::vector<TraceEvent> work;
    std::unordered_map<std::uint64_t, ApiCall> calls;
    /// When each wait for a stream ended, by the stream and by when the wait began.
    std::map<std::pair<std::uint32_t, std::int64_t>, std::int64_t> waits;
    std::uint64_t dropped = 0;
};

struct Inbox {
    std::mutex mutex;
    Harvest harvest;
};

/// Never destroyed: CUPTI may hand over a buffer while the process ends.
Inbox& inbox() {
    static auto& instance = *std::make_unique<Inbox>().release();
    return instance;
}

Harvest exchange_harvest(Harvest next) {
    const std::scoped_lock lock(inbox().mutex);
    return std::exchange(inbox().harvest, std::move(next));
}

const char* direction_of(std::uint8_t copy_kind) {
    switch (copy_kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
        return "to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
        return "from device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
        return "within device";
    default:
        return "copy";
    }
}

template <typename Record>
void keep_work(Harvest& harvest, const Record& record, Track track, const char* name, std::uint64_t bytes) {
    // CUPTI gives no times when it ran out of memory on the device.
    if (record.start == 0 || record.end < record.start || harvest.work.size() >= harvest.capacity) {
        ++harvest.dropped;
        return;
    }
    harvest.work.push_back({.activity = track == Track::compute ? Activity::launch : Activity::transfer,
                            .name = name != nullptr ? name : "",
                            .device = "cuda:" + std::to_string(record.deviceId),
                            .start_ns = static_cast<std::int64_t>(record.start),
                            .end_ns = static_cast<std::int64_t>(record.end),
                            .bytes = bytes,
                            .thread = record.streamId,
                            .track = track,
                            .call = record.correlationId});
}

void keep(Harvest& harvest, const CUpti_Activity& record) {
    // Most calls enqueue nothing, so there is room for several to each piece of work.
    constexpr std::size_t calls_per_work = 16;
    if (record.kind == CUPTI_ACTIVITY_KIND_KERNEL || record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const auto& kernel = reinterpret_cast<const KernelRecord&>(record);
        keep_work(harvest, kernel, Track::compute, kernel.name, 0);
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const auto& copy = reinterpret_cast<const CUpti_ActivityMemcpy6&>(record);
        keep_work(harvest, copy, Track::copy, direction_of(copy.copyKind), copy.bytes);
    } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const auto& fill = reinterpret_cast<const CUpti_ActivityMemset4&>(record);
        keep_work(harvest, fill, Track::copy, "fill", fill.bytes);
    } else if (record.kind == CUPTI_ACTIVITY_KIND_SYNCHRONIZATION && harvest.waits.size() < harvest.capacity) {
        const auto& wait = reinterpret_cast<const CUpti_ActivitySynchronization2&>(record);
        if (wait.type == CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE && wait.returnValue == CUDA_SUCCESS) {
            harvest.waits[{wait.streamId, static_cast<std::int64_t>(wait.start)}] = static_cast<std::int64_t>(wait.end);
        }
    } else if ((record.kind == CUPTI_ACTIVITY_KIND_DRIVER || record.kind == CUPTI_ACTIVITY_KIND_RUNTIME) &&
               harvest.calls.size() / calls_per_work < harvest.capacity) {
        const auto& call = reinterpret_cast<const CUpti_ActivityAPI&>(record);
        harvest.calls[call.correlationId] = {static_cast<std::int64_t>(call.start), static_cast<std::int64_t>(call.end),
                                             call.threadId};
    }
}

void CUPTIAPI lend_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
    constexpr std::size_t bytes = std::size_t{4} << 20U;
    // Given no buffer, CUPTI drops records and counts them.
    *buffer = static_cast<std::uint8_t*>(std::calloc(bytes, 1));
    *size = *buffer != nullptr ? bytes : 0;
    *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer, std::size_t /*size*/,
                          std::size_t filled) {
    const std::unique_ptr<std::uint8_t, decltype(&std::free)> owner(buffer, std::free);
    const std::scoped_lock lock(inbox().mutex);
    for (CUpti_Activity* record = nullptr;
         filled != 0 && cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;) {
        try {
            keep(inbox().harvest, *record);
        } catch (const std::bad_alloc&) {
            ++inbox().harvest.dropped;
        }
    }
}

ClockReading read_clock() {
    ClockReading reading;
    for (int trip = 0; trip < 8; ++trip) {
        std::uint64_t shown = 0;
        const std::int64_t before_ns = now_ns();
        LATHE_CUPTI(cuptiGetTimestamp, &shown);
        const auto shown_ns = static_cast<std::int64_t>(shown);
        reading.observe(before_ns, shown_ns, shown_ns, now_ns());
    }
    return reading;
}

/// By device. CUPTI converts a GPU's times to its own clock, and can be several microseconds off.
std::map<std::string, ClockCheck> check_clocks(const Harvest& harvest) {
    std::map<std::string, ClockCheck> checks;
    for (const TraceEvent& event : harvest.work) {
        if (const auto call = harvest.calls.find(event.call); call != harvest.calls.end()) {
            ClockCheck& check = checks[event.device];
            check.started_after(event.start_ns, call->second.start_ns);
            const auto wait = harvest.waits.lower_bound({event.thread, call->second.end_ns});
            if (wait != harvest.waits.end() && wait->first.first == event.thread) {
                check.ended_before(event.end_ns, wait->second);
            }
        }
    }
    return checks;
}

/// Gives what has been recorded. Its statuses do not matter: this also runs after a failure.
Harvest stop_recording(Probes probes) {
    for (const CUpti_ActivityKind kind : kinds_for(probes)) {
        cuptiActivityDisable(kind);
    }
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    Harvest harvest = exchange_harvest({});
    std::size_t dropped = 0; // Reading this count resets it.
    cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped);
    harvest.dropped += dropped;
    return harvest;
}

void start_recording(Probes probes) {
    // A failed call leaves the flag unset, so the next recording tries again.
    static std::once_flag registered;
    std::call_once(registered, [] {
        LATHE_CUPTI(cuptiSetThreadIdType, CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
        LATHE_CUPTI(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer);
    });
    for (const CUpti_ActivityKind kind : kinds_for(probes)) {
        LATHE_CUPTI(cuptiActivityEnable, kind);
    }
    // Lathe makes this call before every command, and a record of it would cost more than the call. A refusal is no
    // loss.
    cuptiActivityEnableDriverApi(CUPTI_DRIVER_TRACE_CBID_cuCtxSetCurrent, 0);
}

} // namespace

ActivityLog::ActivityLog(RecordingInfo info) : probes_(info.probes) {
    exchange_harvest({.capacity = info.capacity});
    try {
        start_recording(probes_);
        first_reading_ = read_clock();
    } catch (const Error&) {
        stop_recording(probes_);
        throw;
    }
}

ActivityLog::~ActivityLog() {
    stop_recording(probes_);
}

void ActivityLog::include(const Device& device) {
    const std::scoped_lock lock(mutex_);
    if (std::find(devices_.begin(), devices_.end(), device) == devices_.end()) {
        devices_.push_back(device);
    }
}

void ActivityLog::collect(DeviceRecords& records) {
    const std::scoped_lock lock(mutex_);
    for (const Device& device : devices_) {
        device.driver().activate();
        check(cuCtxSynchronize(), "cuCtxSynchronize");
    }
    LATHE_CUPTI(cuptiActivityFlushAll, 0);
    const ClockReading last_reading = read_clock();
    Harvest harvest = stop_recording(probes_);
    records.dropped += harvest.dropped;

    std::map<std::string, ClockCheck> checks = check_clocks(harvest);
    std::unordered_map<std::string, std::string> names;
    for (TraceEvent& event : harvest.work) {
        if (event.track == Track::compute) {
            const auto [name, is_new] = names.try_emplace(event.name);
            event.name = name->second = is_new ? demangled_function(event.name).name : name->second;
        }
        const std::int64_t correction_ns = checks[event.device].correction_ns();
        event.start_ns = to_host_ns(event.start_ns + correction_ns, first_reading_, last_reading);
        event.end_ns = to_host_ns(event.end_ns + correction_ns, first_reading_, last_reading);
        const auto call = harvest.calls.find(event.call);
        DeviceWork& work = records.work.emplace_back(DeviceWork{std::move(event)});
        if (call != harvest.calls.end()) {
            work.enqueued_ns =
                to_host_ns(std::midpoint(call->second.start_ns, call->second.end_ns), first_reading_, last_reading);
            work.enqueued_by = call->second.thread;
        }
    }
}

} // namespace lathe::cuda
