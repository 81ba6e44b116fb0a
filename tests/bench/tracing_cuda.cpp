// bench-tracing-cuda [DEVICE]: what a recording adds to a launch, beside what CUPTI itself adds.
#include "driver_launches.hpp"

#include <lathe/profiler/recorder.hpp>

#include <fmt/core.h>

#include <cupti.h>

#include <cstdlib>

namespace lathe::bench {
namespace {

/// The least that CUPTI can record: kernels, with no calls to tie them to.
Row with_kernel_records_only(const Backend& backend) {
    const auto lend = [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
        *size = std::size_t{4} << 20U;
        *buffer = static_cast<std::uint8_t*>(std::calloc(*size, 1));
        *most_records = 0;
    };
    const auto take = [](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t) {
        std::free(buffer);
    };
    require_success(cuptiActivityRegisterCallbacks(lend, take), "cuptiActivityRegisterCallbacks");
    require_success(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), "cuptiActivityEnable");
    Row row = race_cuda_launches(backend).front();
    require_success(cuptiActivityDisable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), "cuptiActivityDisable");
    require_success(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED), "cuptiActivityFlushAll");
    return row;
}

std::vector<Row> measure(const Backend& backend) {
    std::vector<Row> rows;
    const auto add = [&](const std::string& name, const Row& row) { rows.push_back({name, row.peer, row.result, 0}); };
    add("not recorded", race_cuda_launches(backend).front());

    // CUPTI records the driver's launches too, so the peer pays its cost and Lathe pays both.
    Recorder recorder;
    add("recorded", race_cuda_launches(backend).front());
    const Trace trace = recorder.stop();
    const auto kernels = std::count_if(trace.events.begin(), trace.events.end(),
                                       [](const TraceEvent& event) { return event.track == Track::compute; });
    const Result& recorded = rows.back().result;
    fmt::print(
        "{} kernels recorded, {} dropped. Lathe adds {:.2f} µs to CUPTI's own cost; the target is 0.5 or less.\n",
        kernels, trace.dropped, (recorded.ours.median - recorded.peer.median) * 1000);

    add("after a recording", race_cuda_launches(backend).front());
    add("kernel records only", with_kernel_records_only(backend));
    return rows;
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"cuda"}, lathe::bench::measure);
}
