// bench-peaks-cuda [FOLDER]: the first NVIDIA GPU's peaks through each framework, beside a plain cuMemcpyDtoD.
// With a folder, the peaks are also kept there.
#include "race.hpp"

#include <lathe/base/units.hpp>
#include <lathe/checking/random_tensor.hpp>
#include <lathe/engine/peak_measurement.hpp>
#include <lathe/experiment/explanation.hpp>
#include <lathe/profiler/recorder.hpp>

#include <fmt/core.h>

#include <cuda.h>

#include <algorithm>

namespace lathe::bench {
namespace {

/// The median of 30, in bytes read and written a second.
double plain_copy(const Backend& backend) {
    const std::size_t bytes = std::min<std::size_t>(std::size_t{1} << 30U, backend.hardware().memory_bytes / 8);
    const Buffer from = backend.device().allocate(bytes);
    const Buffer to = backend.device().allocate(bytes);
    const HostTensor block = random_uniform({ElementType::f32, {1'000'003}}, -1, 1, 1);
    const std::span<const std::byte> piece = block.bytes().view();
    for (std::size_t done = 0; done < bytes; done += piece.size()) {
        backend.queue().write(from, piece.first(std::min(piece.size(), bytes - done)), done);
    }
    backend.device().driver().activate();
    std::array<CUevent, 2> events{};
    for (CUevent& event : events) {
        require_success(cuEventCreate(&event, CU_EVENT_DEFAULT), "cuEventCreate");
    }
    std::vector<double> times_ms(30);
    for (double& time_ms : times_ms) {
        float elapsed = 0;
        require_success(cuEventRecord(events[0], nullptr), "cuEventRecord");
        require_success(cuMemcpyDtoD(reinterpret_cast<CUdeviceptr>(to.handle()),
                                     reinterpret_cast<CUdeviceptr>(from.handle()), bytes),
                        "cuMemcpyDtoD");
        require_success(cuEventRecord(events[1], nullptr), "cuEventRecord");
        require_success(cuEventSynchronize(events[1]), "cuEventSynchronize");
        require_success(cuEventElapsedTime(&elapsed, events[0], events[1]), "cuEventElapsedTime");
        time_ms = elapsed;
    }
    std::vector<std::byte> copied(piece.size());
    backend.queue().read(to, copied, (bytes / piece.size() - 1) * piece.size());
    require_success(std::equal(copied.begin(), copied.end(), piece.begin()) ? 0 : 1, "the check of the copy");
    return 2e3 * static_cast<double>(bytes) / summarize(times_ms).median;
}

/// Tells whether every figure was measured or is lacking.
bool report(const Hardware& hardware, const Peaks& peaks, double copy, double seconds) {
    fmt::print("\n{} ({}, {}), measured in {:.1f} s\n", hardware.id(), hardware.name, hardware.driver, seconds);
    bool whole = true;
    for (const auto& [peak, figure] : peaks.figures) {
        fmt::print("  {:<20}{:<18}{}\n", info_of(peak).label, format_peak(peak, peaks),
                   figure.value || figure.failed ? figure.note : "");
        whole = whole && !figure.failed;
    }
    for (const BandwidthSample& sample : peaks.bandwidths) {
        fmt::print("  {:<20}{}\n", format_bytes(static_cast<std::uint64_t>(sample.bytes)),
                   format_rate(sample.per_second, "B/s"));
    }
    fmt::print("  peak bandwidth over the plain copy: {:.3f} (target 0.95 to 1.05)\n",
               peaks[Peak::memory].value_or(0) / copy);
    return whole;
}

int measure(std::span<char*> arguments) {
    const Hardware card = find_hardware("cuda");
    const double copy = plain_copy(Backend::open(card));
    fmt::print("cuMemcpyDtoD: {}\n", format_rate(copy, "B/s"));
    bool whole = true;
    for (const Hardware& hardware : list_hardware({"cuda", "opencl"}).devices) {
        try {
            if (same_processor(hardware, card)) {
                const std::int64_t start_ns = now_ns();
                const Peaks peaks = measure_peaks(hardware);
                whole = report(hardware, peaks, copy, static_cast<double>(now_ns() - start_ns) / 1e9) && whole;
                if (arguments.size() > 1) {
                    PeakStore(arguments[1]).put(hardware, peaks);
                }
            }
        } catch (const Error& error) {
            fmt::print("\n{}: {}\n", hardware.id(), error.what());
            whole = false;
        }
    }
    return whole ? 0 : 1;
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    try {
        return lathe::bench::measure({argv, argv + argc});
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}: {}\n", argv[0], error.what());
        return 1;
    }
}
