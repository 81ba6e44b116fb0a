// The most that a device was measured to do.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

enum class Peak : std::uint8_t {
    memory,
    f32,
    f64,
    f16,
    tensor_tf32,
    tensor_f16,
    tensor_f64,
    upload,
    download,
    launch,
    round_trip,
};

struct PeakInfo {
    Peak peak;
    std::string_view key; ///< In files and in JSON.
    std::string_view label;
    std::string_view unit; ///< "B/s", "FLOP/s" or "ms".
    std::string_view meaning;
};

/// Every peak, in the order of the enumeration, in which they are also shown.
[[nodiscard]] std::span<const PeakInfo> peak_table();
[[nodiscard]] const PeakInfo& info_of(Peak peak);

struct Figure {
    std::optional<double> value; ///< Above zero. Nothing when the device lacks it, or measuring it failed.
    std::string note;            ///< How it was reached, or why there is none.
    bool failed = false;
};

/// The bandwidth of one launch that works on so many bytes. Caches raise it, and the launch itself lowers it.
struct BandwidthSample {
    double bytes = 0;
    double per_second = 0;
};

struct Peaks {
    std::int64_t measured_at = 0; ///< Unix milliseconds.
    std::map<Peak, Figure> figures;
    std::vector<BandwidthSample> bandwidths; ///< By rising size.
    /// Whether other work took much of a CPU's time meanwhile, so that they may be too low.
    bool crowded = false;

    [[nodiscard]] std::optional<double> operator[](Peak peak) const;
};

} // namespace lathe
