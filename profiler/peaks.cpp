#include "peaks.hpp"

#include <array>

namespace lathe {

std::span<const PeakInfo> peak_table() {
    using enum Peak;
    static constexpr auto table = std::to_array<PeakInfo>({
        {memory, "memory", "Memory bandwidth", "B/s",
         "Bytes read plus bytes written, on data too large for any cache."},
        {f32, "f32", "f32 arithmetic", "FLOP/s", "Multiply-adds in registers, each counted as two operations."},
        {f64, "f64", "f64 arithmetic", "FLOP/s", "The same in f64."},
        {f16, "f16", "f16 arithmetic", "FLOP/s", "The same in f16, without tensor cores."},
        {tensor_tf32, "tensor_tf32", "Tensor cores, tf32", "FLOP/s", "A large matrix product by cuBLAS."},
        {tensor_f16, "tensor_f16", "Tensor cores, f16", "FLOP/s", "The same in f16. It stands for bf16 too."},
        {tensor_f64, "tensor_f64", "Tensor cores, f64", "FLOP/s", "The same in f64."},
        {upload, "upload", "Host to device", "B/s", "A transfer from page-locked memory."},
        {download, "download", "Device to host", "B/s", "A transfer into page-locked memory."},
        {launch, "launch", "Empty launch", "ms", "The time that a run reports for a kernel that does next to nothing."},
        {round_trip, "round_trip", "Launch and wait", "ms", "What the host waits for that kernel, on an idle device."},
    });
    return table;
}

const PeakInfo& info_of(Peak peak) {
    return peak_table()[static_cast<std::size_t>(peak)];
}

std::optional<double> Peaks::operator[](Peak peak) const {
    const auto found = figures.find(peak);
    return found == figures.end() ? std::nullopt : found->second.value;
}

} // namespace lathe
