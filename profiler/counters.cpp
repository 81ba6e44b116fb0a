#include "counters.hpp"

#include <array>

namespace lathe {

std::span<const CounterInfo> counter_table() {
    using enum CounterUnit;
    static constexpr auto table = std::to_array<CounterInfo>({
        {"dram_read_bytes", "DRAM read", bytes, "What the kernel fetched from the device's memory."},
        {"dram_write_bytes", "DRAM written", bytes, "What reached the device's memory while the kernel ran."},
        {"l2_bytes", "L2 traffic", bytes, "Everything that was asked of the L2 cache."},
        {"l2_hit_rate", "L2 hit rate", fraction, "The share of sectors that were found in the L2 cache."},
        {"l1_hit_rate", "L1 hit rate", fraction, "The share of sectors that were found in the L1 cache."},
        {"achieved_occupancy", "Achieved occupancy", fraction,
         "The warps that were resident on average, of the most that a multiprocessor holds."},
        {"load_sectors_per_request", "Sectors per load", ratio,
         "The 32-byte sectors that one warp's global load touched. Coalesced 4-byte loads touch 4."},
        {"store_sectors_per_request", "Sectors per store", ratio, "The same for global stores."},
        {"bank_conflicts", "Bank conflicts", count, "The extra passes that accesses to shared memory needed."},
    });
    return table;
}

} // namespace lathe
