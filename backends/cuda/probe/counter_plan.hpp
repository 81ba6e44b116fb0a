// Which of NVIDIA's metrics give Lathe's counters on one chip, and how they are worked out. This needs no GPU.
#pragma once

#include <lathe/profiler/counters.hpp>

#include <cstdint>
#include <memory>
#include <vector>

struct CUpti_Profiler_Host_Object;

namespace lathe::cuda {

class CounterPlan {
public:
    /// `chip` is like "GH100". `availability` is the device's counter availability image, and may be empty.
    CounterPlan(const std::string& chip, std::span<const std::uint8_t> availability);

    [[nodiscard]] std::vector<const char*> metrics() const { return metrics_; }
    /// Tells the device what to count in each pass.
    [[nodiscard]] const std::vector<std::uint8_t>& configuration() const { return configuration_; }
    /// The counters of one kernel in a counter data image.
    [[nodiscard]] std::map<std::string, double> evaluate(std::span<const std::uint8_t> data, std::size_t kernel) const;

private:
    std::shared_ptr<CUpti_Profiler_Host_Object> host_;
    std::vector<const char*> metrics_;
    std::vector<std::uint8_t> configuration_;
};

/// Lathe's counters from the values of NVIDIA's metrics, by name.
[[nodiscard]] std::map<std::string, double> counters_from(const std::map<std::string_view, double>& metrics);

} // namespace lathe::cuda
