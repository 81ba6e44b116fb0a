// Why a run is as slow as it is, in figures and in words, the same in the window and on the command line.
#pragma once

#include "peak_store.hpp"
#include "run.hpp"

#include <lathe/profiler/occupancy.hpp>
#include <lathe/profiler/roofline.hpp>

namespace lathe {

struct Explanation {
    /// What the user has to supply before there is a bottleneck.
    enum class Lack : std::uint8_t { nothing, peaks, work };

    std::size_t step = 0;
    Workload work;
    std::optional<Bottleneck> bottleneck;
    Lack lack = Lack::nothing;
    /// "memory-bound: 74% of the measured peak of 3.01 TB/s", or what is lacking. Empty for a run that did not pass.
    std::string sentence;
    std::string advice; ///< What to try next; may be empty.
};

/// The device of a step, or the run's own where the step has none.
[[nodiscard]] const Hardware& hardware_of(const Run& run, const StepResult& step);

/// The unit that does the step's arithmetic. Lathe's own kernels widen f16 and bf16 to f32, as must a device that
/// has no f16 arithmetic.
[[nodiscard]] Peak arithmetic_of(const Run& run, const StepResult& step, const Peaks& peaks);

[[nodiscard]] Explanation explain_step(const Run& run, std::size_t step, const PeakStore& store);
/// That of the slowest step, or of one that is above its peak. With several steps the sentence names it.
[[nodiscard]] Explanation explain(const Run& run, const PeakStore& store);

struct StepOccupancy {
    const Multiprocessor* processor = nullptr; ///< Null when nothing can be worked out.
    GroupNeeds needs;                          ///< No items when the group size was left to the driver.
    std::optional<Occupancy> launched;
    /// The launch's groups over those that the whole device holds at once.
    double waves = 0;
    /// "50% occupancy: 32 of 64 warps, limited by registers", or why there is no figure.
    std::string sentence;
};

[[nodiscard]] StepOccupancy occupancy_of(const Run& run, const StepResult& step);
/// "local memory".
[[nodiscard]] std::string_view label(Resource resource);

/// For a step that has no counters.
[[nodiscard]] std::string why_no_counters(const Run& run, const StepResult& step);

/// For peaks that are Peaks::crowded.
inline constexpr std::string_view crowded_warning = "the machine was busy, so these peaks may be too low";

/// "74%", "5.2%".
[[nodiscard]] std::string format_share(double share);
/// With the peak's unit.
[[nodiscard]] std::string format_peak(Peak peak, double value);
/// The figure, or in a few words why there is none.
[[nodiscard]] std::string format_peak(Peak peak, const Peaks& peaks);
[[nodiscard]] std::string format_counter(CounterUnit unit, double value);

} // namespace lathe
