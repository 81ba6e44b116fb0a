#include "inspection.hpp"

#include <lathe/compute/json_members.hpp>

namespace lathe {

std::string_view to_string(FindingKind kind) {
    constexpr std::array names{"out_of_bounds",      "race",        "uninitialized",
                               "barrier_divergence", "uncoalesced", "bank_conflict"};
    return names.at(static_cast<std::size_t>(kind));
}

Severity severity_of(FindingKind kind) {
    return kind == FindingKind::uncoalesced || kind == FindingKind::bank_conflict ? Severity::warning : Severity::error;
}

LATHE_JSON_MEMBERS(Place, file, line)
LATHE_JSON_MEMBERS(Moment, group, thread, phase)
LATHE_JSON_MEMBERS(Finding, kind, place, memory, message, count, moment, element)
LATHE_JSON_MEMBERS(AccessFigures, place, memory, space, kind, requests, cost, ideal, worst_ways)
LATHE_JSON_MEMBERS(AccessCounts, memory, space, reads, writes, atomics)
LATHE_JSON_MEMBERS(ElementName, memory, index)
LATHE_JSON_MEMBERS(InspectionFocus, launch, group, element, exclusive)
LATHE_JSON_MEMBERS(ElementHistory::Event, moment, kind, place)
LATHE_JSON_MEMBERS(ElementHistory, element, reads, writes, events, complete)
LATHE_JSON_MEMBERS(MemoryLayout, name, space, is_tensor, element_bytes, shape)
LATHE_JSON_MEMBERS(TracedSite, place, memory, kind, bytes)

/// A million accesses travel as their bytes.
void to_json(nlohmann::json& json, const std::vector<TracedAccess>& accesses) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(accesses.data());
    json = nlohmann::json::binary({bytes, bytes + accesses.size() * sizeof(TracedAccess)});
}

void from_json(const nlohmann::json& json, std::vector<TracedAccess>& accesses) {
    const std::vector<std::uint8_t>& bytes = json.get_binary();
    accesses.resize(bytes.size() / sizeof(TracedAccess));
    std::copy_n(bytes.begin(), accesses.size() * sizeof(TracedAccess),
                reinterpret_cast<std::uint8_t*>(accesses.data()));
}

LATHE_JSON_MEMBERS(BlockTrace, group, memories, sites, barriers, accesses, complete)
LATHE_JSON_MEMBERS(LaunchInspection, kernel, simulator, grid, group_size, groups, inspected_groups, accesses, barriers,
                   busiest_thread, counts, findings, figures, notes, cut_short, trace, history)

} // namespace lathe
