// Looks into a device through its vendor's profiling library.
#pragma once

#include "device.hpp"

#include <lathe/profiler/counters.hpp>

namespace lathe {

/// The most kernels whose counters are read at a time. Each takes several passes.
inline constexpr std::size_t most_counted_kernels = 32;

struct CounterReadings {
    std::vector<KernelCounters> kernels; ///< The first most_counted_kernels, in the order of their launches.
    std::size_t launched = 0;
};

/// Reads the hardware counters of the kernels that `work` launches. It is called several times, each after `prepare`,
/// which restores what it overwrites. Both wait for their commands. Throws a device Error that says why the counters
/// cannot be read, and std::logic_error while a Recorder is active.
[[nodiscard]] CounterReadings read_counters(const Device& device, const std::function<void()>& prepare,
                                            const std::function<void()>& work);

/// What a module probe-FRAMEWORK.so contributes.
class Probe : public driver::Object {
public:
    /// Sees to it that the active recording gets the device's work. May be called again and again.
    virtual void trace(const Device& device) = 0;
    [[nodiscard]] virtual CounterReadings read_counters(const Device& device, const std::function<void()>& prepare,
                                                        const std::function<void()>& work) = 0;
};

namespace detail {

/// Comes before a device gets work, and attaches its probe when a recording wants that.
void follow(const Device& device);

} // namespace detail
} // namespace lathe
