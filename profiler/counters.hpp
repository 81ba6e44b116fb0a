// A kernel's hardware counters, and what each one means.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace lathe {

struct KernelCounters {
    std::string kernel;
    /// By CounterInfo::key. One that the hardware lacks, or a ratio of nothing to nothing, is left out.
    std::map<std::string, double> values;
};

enum class CounterUnit : std::uint8_t { bytes, fraction, ratio, count };

struct CounterInfo {
    std::string_view key;
    std::string_view label;
    CounterUnit unit;
    std::string_view meaning;
};

/// Every counter, in the order in which they are shown.
[[nodiscard]] std::span<const CounterInfo> counter_table();

} // namespace lathe
