#include "recorder.hpp"

#include "correlation.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <deque>
#include <map>
#include <mutex>
#include <stdexcept>
#include <utility>

namespace lathe {
namespace {

constexpr std::int64_t not_recording = -1;

std::atomic<std::uint64_t> active_number{0};

struct Recording {
    RecordingInfo info;
    std::int64_t origin_ns = 0;
    std::deque<TraceEvent> events; ///< Apart from the trace, since a vector that grows would stall the program.
    Trace trace;
    std::vector<std::shared_ptr<DeviceLog>> logs;
};

struct Shared {
    std::mutex mutex;
    bool taken = false; ///< From a recorder's start until its logs are gone.
    std::uint64_t recordings = 0;
    Recording recording;
    std::map<std::string, std::uint64_t> memory;
};

/// Never destroyed: buffers may be released while static objects are.
Shared& shared() {
    static auto& instance = *std::make_unique<Shared>().release();
    return instance;
}

Recording end_recording() {
    const std::scoped_lock lock(shared().mutex);
    active_number = 0;
    return std::exchange(shared().recording, {});
}

void release_recorder() {
    const std::scoped_lock lock(shared().mutex);
    shared().taken = false;
}

DeviceRecords collect(Recording& recording) {
    DeviceRecords records;
    for (const auto& log : std::exchange(recording.logs, {})) {
        try {
            log->collect(records);
        } catch (const std::exception& error) {
            recording.trace.notes.push_back(std::string("Some device work is missing: ") + error.what() + ".");
        }
    }
    if (const std::size_t capacity = recording.info.capacity; records.work.size() > capacity) {
        records.dropped += records.work.size() - capacity;
        records.work.resize(capacity);
    }
    return records;
}

} // namespace

std::string_view to_string(Activity activity) {
    constexpr std::array names{"compile", "allocation", "transfer", "launch", "op", "wait", "range"};
    return names.at(static_cast<std::size_t>(activity));
}

std::string_view to_string(Track track) {
    constexpr std::array names{"host", "compute", "copy"};
    return names.at(static_cast<std::size_t>(track));
}

std::int64_t now_ns() {
    return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::uint32_t os_thread() {
    thread_local const auto number = static_cast<std::uint32_t>(::gettid());
    return number;
}

Recorder::Recorder(std::size_t capacity, Probes probes) {
    Shared& state = shared();
    const std::scoped_lock lock(state.mutex);
    if (std::exchange(state.taken, true)) {
        throw std::logic_error("a recorder is already active; stop it before starting another");
    }
    state.recording = {.info = {capacity, probes}, .origin_ns = now_ns()};
    for (const auto& [device, bytes] : state.memory) {
        if (bytes != 0) {
            state.recording.trace.memory.push_back({device, state.recording.origin_ns, bytes});
        }
    }
    active_number = ++state.recordings;
}

Recorder::~Recorder() {
    if (!stopped_) {
        end_recording();
        release_recorder();
    }
}

Trace Recorder::stop() {
    if (std::exchange(stopped_, true)) {
        throw std::logic_error("this recorder has already been stopped");
    }
    Recording recording = end_recording();
    DeviceRecords records = collect(recording);
    release_recorder();

    Trace trace = std::move(recording.trace);
    trace.dropped += records.dropped;
    trace.events.assign(std::move_iterator(recording.events.begin()), std::move_iterator(recording.events.end()));
    detail::correlate(trace, std::move(records.work), recording.origin_ns);
    return trace;
}

bool Recorder::active() {
    return recording_number() != 0;
}

std::uint64_t recording_number() {
    return active_number.load(std::memory_order_relaxed);
}

RecordingInfo recording_info() {
    const std::scoped_lock lock(shared().mutex);
    return shared().recording.info;
}

void add_device_log(std::shared_ptr<DeviceLog> log) {
    const std::scoped_lock lock(shared().mutex);
    if (Recorder::active()) {
        shared().recording.logs.push_back(std::move(log));
    }
}

void add_trace_note(const std::string& note) {
    const std::scoped_lock lock(shared().mutex);
    std::vector<std::string>& notes = shared().recording.trace.notes;
    if (Recorder::active() && std::find(notes.begin(), notes.end(), note) == notes.end()) {
        notes.push_back(note);
    }
}

void count_memory(const std::string& device, std::int64_t change) {
    const std::scoped_lock lock(shared().mutex);
    const std::uint64_t bytes = shared().memory[device] += static_cast<std::uint64_t>(change);
    Recording& target = shared().recording;
    if (!Recorder::active()) {
        return;
    }
    if (target.trace.memory.size() < target.info.capacity) {
        target.trace.memory.push_back({device, now_ns(), bytes});
    } else {
        ++target.trace.dropped;
    }
}

Span::Span(Activity activity, std::string_view name, std::string_view device, std::uint64_t bytes,
           std::string_view detail, Track worked_on)
    : activity_(activity), worked_on_(worked_on), name_(name), device_(device), detail_(detail), bytes_(bytes),
      start_ns_(Recorder::active() ? now_ns() : not_recording) {}

Span::~Span() {
    if (start_ns_ == not_recording) {
        return;
    }
    const std::int64_t end_ns = now_ns();
    const std::scoped_lock lock(shared().mutex);
    Recording& target = shared().recording;
    if (!Recorder::active() || start_ns_ < target.origin_ns) {
        return;
    }
    if (target.events.size() >= target.info.capacity) {
        ++target.trace.dropped;
        return;
    }
    try {
        target.events.push_back({activity_, std::string(name_), std::string(device_), std::string(detail_), start_ns_,
                                 end_ns, bytes_, os_thread(), worked_on_});
    } catch (const std::bad_alloc&) {
        ++target.trace.dropped;
    }
}

} // namespace lathe
