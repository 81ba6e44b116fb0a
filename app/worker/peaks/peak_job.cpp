#include "peak_job.hpp"

#include "arithmetic.hpp"
#include "bandwidth.hpp"

#include <lathe/profiler/recorder.hpp>

#include <fmt/core.h>

namespace lathe::worker {
namespace {

/// Medians rather than best times, since they are compared with the medians of runs.
Figure measure_launch(Rig& rig, Peak which) {
    const Buffer last = rig.backend().device().allocate(sizeof(std::uint32_t));
    constexpr std::uint32_t launches = 300;
    std::vector<double> times_ms;
    times_ms.reserve(launches);
    for (std::uint32_t number = 1; number <= launches; ++number) {
        const std::int64_t start_ns = now_ns();
        const Event event = rig.launch("count_launch", 1, {last, number});
        event.wait();
        const std::chrono::nanoseconds waited(now_ns() - start_ns);
        times_ms.push_back(1e3 * seconds_of(which == Peak::launch ? event.duration() : waited));
    }
    std::uint32_t seen = 0;
    rig.backend().queue().read(last, std::as_writable_bytes(std::span(&seen, 1)));
    require_right(seen == launches, "a series of launches");
    const double median = summarize(times_ms).median;
    return median > 0 ? Figure{median, fmt::format("the median of {}", launches)}
                      : Figure{.note = "under a clock tick"};
}

Figure measure(Rig& rig, Peak peak, Peaks& peaks) {
    switch (peak) {
    case Peak::memory: {
        MemoryProbe probe(rig);
        Figure figure = probe.peak();
        peaks.bandwidths = probe.by_size();
        return figure;
    }
    case Peak::f32:
        return measure_arithmetic(rig, ElementType::f32);
    case Peak::f64:
        return measure_arithmetic(rig, ElementType::f64);
    case Peak::f16:
        return measure_arithmetic(rig, ElementType::f16);
    case Peak::tensor_tf32:
        return measure_tensor_cores(rig, ElementType::f32);
    case Peak::tensor_f16:
        return measure_tensor_cores(rig, ElementType::f16);
    case Peak::tensor_f64:
        return measure_tensor_cores(rig, ElementType::f64);
    case Peak::upload:
    case Peak::download:
        return measure_transfer(rig, peak);
    default:
        return measure_launch(rig, peak);
    }
}

} // namespace

Peaks probe_peaks(const Hardware& hardware, Reporter& reporter) {
    const auto announce = [&](std::string_view what, double fraction) {
        reporter.announce({.progress = {Phase::timing, fmt::format("Measuring {}: {}", hardware.id(), what), fraction},
                           .limit = Limit::compile,
                           .subject = fmt::format("the measurement of {}", hardware.id())});
    };
    announce("Opening it", 0);
    Rig rig(hardware);
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    Peaks peaks{.measured_at = std::chrono::duration_cast<std::chrono::milliseconds>(now).count()};
    for (const PeakInfo& info : peak_table()) {
        // Memory comes first, and with the compile takes about as long as all the others.
        const double done = static_cast<double>(peaks.figures.size()) / static_cast<double>(peak_table().size());
        announce(info.label, done == 0 ? 0.1 : (1 + done) / 2);
        try {
            peaks.figures[info.peak] = measure(rig, info.peak, peaks);
        } catch (const Error& error) {
            peaks.figures[info.peak] = {.note = error.what(), .failed = true};
        }
    }
    peaks.crowded = rig.crowded();
    return peaks;
}

} // namespace lathe::worker
