// Counts each kernel of one GPU with CUPTI's Range Profiler.
#pragma once

#include "counter_plan.hpp"

#include <lathe/compute/device.hpp>

struct CUpti_RangeProfiler_Object;

namespace lathe::cuda {

/// Every function throws a device Error when CUPTI refuses.
class RangeSession {
public:
    RangeSession(const Device& device, std::size_t most_kernels);

    /// Counts while `work` runs. Gives false when the hardware needs the same work once more.
    [[nodiscard]] bool count(const std::function<void()>& work);
    /// The counters of each kernel, in the order of their launches.
    [[nodiscard]] std::vector<std::map<std::string, double>> results();

private:
    CounterPlan plan_;
    std::vector<std::uint8_t> data_;
    std::shared_ptr<CUpti_RangeProfiler_Object> profiler_; ///< Refers to the two above.
};

} // namespace lathe::cuda
