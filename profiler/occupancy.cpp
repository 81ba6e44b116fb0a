#include "occupancy.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace lathe {
namespace {

constexpr std::size_t kib = 1024;

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
    return (value + unit - 1) / unit * unit;
}

/// Each of a multiprocessor's schedulers has its own part of the registers, and hands them to whole warps.
std::size_t groups_by_registers(const Multiprocessor& processor, std::size_t registers, std::size_t warps) {
    const std::size_t per_warp = round_up(registers * Multiprocessor::warp_size, 256);
    const auto with = [&](std::size_t schedulers) {
        return Multiprocessor::registers / schedulers / per_warp * schedulers / warps;
    };
    // sm_60 has two, but refuses what the four of its siblings could not hold.
    return processor.architecture == 60 && with(4) > 0 ? with(2) : with(4);
}

} // namespace

std::span<const Multiprocessor> known_multiprocessors() {
    static constexpr auto table = std::to_array<Multiprocessor>({
        {50, 64, 32, 64 * kib},
        {52, 64, 32, 96 * kib},
        {60, 64, 32, 64 * kib},
        {61, 64, 32, 96 * kib},
        {70, 64, 32, 96 * kib},
        {72, 64, 32, 96 * kib},
        {75, 32, 16, 64 * kib},
        {80, 64, 32, 164 * kib},
        {86, 48, 16, 100 * kib},
        {87, 48, 16, 164 * kib},
        {89, 48, 24, 100 * kib},
        {90, 64, 32, 228 * kib},
        {100, 64, 32, 228 * kib},
        {103, 64, 32, 228 * kib},
        {110, 48, 24, 228 * kib},
        {120, 48, 24, 100 * kib},
        {121, 48, 24, 100 * kib},
    });
    return table;
}

const Multiprocessor* find_multiprocessor(std::string_view architecture) {
    constexpr std::string_view prefix = "sm_";
    int number = 0;
    if (architecture.starts_with(prefix)) {
        std::from_chars(architecture.data() + prefix.size(), architecture.data() + architecture.size(), number);
    }
    for (const Multiprocessor& processor : known_multiprocessors()) {
        if (processor.architecture == number) {
            return &processor;
        }
    }
    return nullptr;
}

std::string_view to_string(Resource resource) {
    constexpr std::array names{"warps", "registers", "local_memory", "groups"};
    return names.at(static_cast<std::size_t>(resource));
}

std::vector<Resource> Occupancy::limits() const {
    std::vector<Resource> found;
    for (const Allowance& allowance : allowances) {
        if (allowance.groups == groups) {
            found.push_back(allowance.resource);
        }
    }
    return found;
}

Occupancy theoretical_occupancy(const Multiprocessor& processor, const GroupNeeds& needs) {
    const std::size_t warps = round_up(needs.items, Multiprocessor::warp_size) / Multiprocessor::warp_size;
    Occupancy result{.groups = processor.groups};
    const auto allow = [&](Resource resource, std::size_t groups) {
        result.allowances.push_back({resource, groups});
        result.groups = std::min(result.groups, groups);
    };
    allow(Resource::warps, needs.items > Multiprocessor::max_group_size ? 0 : processor.warps / warps);
    if (needs.registers > 0) {
        allow(Resource::registers, groups_by_registers(processor, needs.registers, warps));
    }
    // From sm_80 on, the driver keeps 1 KiB of each group's local memory for itself.
    const std::size_t local =
        processor.architecture >= 80 ? round_up(needs.local_bytes + kib, 128) : round_up(needs.local_bytes, 256);
    if (local > 0) {
        allow(Resource::local_memory,
              processor.architecture < 70 && local > 48 * kib ? 0 : processor.local_bytes / local);
    }
    allow(Resource::groups, processor.groups);
    result.warps = result.groups * warps;
    result.share = static_cast<double>(result.warps) / static_cast<double>(processor.warps);
    return result;
}

} // namespace lathe
