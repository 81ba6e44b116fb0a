// Records what the library does (compiles, allocations, transfers, launches) and what devices make of it.
#pragma once

#include "trace.hpp"

namespace lathe {

/// How a recording attaches a vendor's tracer, which CUDA's devices need. It slows each launch by about a microsecond.
/// The work of native and OpenCL devices is recorded either way.
enum class Probes : std::uint8_t {
    off,
    on,     ///< Kernels overlap as they would. Each block takes a little longer, so kernels of many short ones do too.
    serial, ///< Kernels run one at a time, and take exactly as long as they would.
};

/// Collects the events of all threads from construction until stop(). One recorder may be active at a time.
class Recorder {
public:
    /// Keeps `capacity` events of the host, and as many of devices.
    /// Throws std::logic_error when another recorder is active.
    explicit Recorder(std::size_t capacity = 1'000'000, Probes probes = Probes::on);
    ~Recorder();
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    /// Ends the recording, and waits for the device work that it has seen. Spans that are still open are left out.
    /// Throws std::logic_error when called twice.
    [[nodiscard]] Trace stop();

    [[nodiscard]] static bool active();

private:
    bool stopped_ = false;
};

/// One event, lasting as long as this object. Costs one atomic load while no recorder is active.
/// The texts are not copied until the span ends, so they must outlive it.
class Span {
public:
    /// `worked_on` is for a device that does its work within the call: the span then shows on that track too.
    Span(Activity activity, std::string_view name, std::string_view device = {}, std::uint64_t bytes = 0,
         std::string_view detail = {}, Track worked_on = Track::host);
    ~Span();
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;

private:
    Activity activity_;
    Track worked_on_;
    std::string_view name_;
    std::string_view device_;
    std::string_view detail_;
    std::uint64_t bytes_;
    std::int64_t start_ns_;
};

/// Names a stretch of one's own program in the trace.
class Range {
public:
    explicit Range(std::string name) : name_(std::move(name)), span_(Activity::range, name_) {}

private:
    std::string name_;
    Span span_;
};

/// The host's monotonic clock.
[[nodiscard]] std::int64_t now_ns();

} // namespace lathe
