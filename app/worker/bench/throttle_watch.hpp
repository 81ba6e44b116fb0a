// Tells whether a device was slowed during a sample, as far as the system lets that be known. Specific to Linux.
#pragma once

#include "nvml.hpp"

#include <lathe/base/files.hpp>

#include <chrono>

namespace lathe::worker {

class ThrottleWatch {
public:
    /// On a CPU it follows the threads that exist now.
    explicit ThrottleWatch(const Hardware& hardware);

    void begin();
    /// The cause, or empty.
    [[nodiscard]] std::string_view end(double sample_ms);
    /// What it can see, in words.
    [[nodiscard]] std::string method() const;

private:
    /// A number in a file that only grows.
    struct Counter {
        Descriptor file;
        int field = 0;
        std::uint64_t value = 0;

        /// Since the last call.
        std::uint64_t rise();
    };

    static std::uint64_t greatest_rise(std::vector<Counter>& counters);

    std::optional<Nvml> nvml_;
    std::chrono::steady_clock::time_point asked_;
    std::string_view slowdown_;
    std::vector<Counter> waits_; ///< The nanoseconds that each thread has waited for a core.
    std::vector<Counter> heat_;  ///< How often the processor was too hot.
};

} // namespace lathe::worker
