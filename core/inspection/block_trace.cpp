#include "block_trace.hpp"

#include "warp_requests.hpp"

namespace lathe {

std::optional<std::uint64_t> number_in(const Axes& extent, const std::vector<std::uint64_t>& given) {
    if (given.size() == 1) {
        return given[0] < total_of(extent) ? std::optional(given[0]) : std::nullopt;
    }
    std::uint64_t number = 0;
    std::uint64_t stride = 1;
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
        if (axis >= extent.size() || given[axis] >= extent[axis]) {
            return std::nullopt;
        }
        number += given[axis] * stride;
        stride *= extent[axis];
    }
    return given.empty() ? std::nullopt : std::optional(number);
}

std::int64_t MemoryLayout::element_at(std::int64_t offset) const {
    const auto size = static_cast<std::int64_t>(element_bytes);
    return offset >= 0 ? offset / size : (offset - size + 1) / size;
}

ElementRange BlockTrace::elements_of(const TracedAccess& access) const {
    const TracedSite& site = sites[access.site];
    const MemoryLayout& memory = memories[site.memory];
    return {memory.element_at(access.offset), memory.element_at(access.offset + site.bytes - 1) + 1};
}

std::vector<Request> BlockTrace::requests(std::size_t site, std::uint32_t warp,
                                          std::optional<std::uint32_t> phase) const {
    const MemoryLayout& memory = memories.at(sites.at(site).memory);
    const auto bytes = static_cast<std::int64_t>(element_count(memory.shape) * memory.element_bytes);
    std::vector<Request> found;
    std::array<std::size_t, warp_lanes> next{};
    std::uint32_t open_phase = 0;
    for (const TracedAccess& access : accesses) {
        if (access.site != site || access.thread / warp_lanes != warp || access.phase != phase.value_or(access.phase) ||
            access.offset < 0 || access.offset + sites[site].bytes > bytes) {
            continue;
        }
        if (access.phase != open_phase) {
            open_phase = access.phase;
            next.fill(found.size());
        }
        const std::uint32_t lane = access.thread % warp_lanes;
        Request& request = next[lane] < found.size() ? found[next[lane]] : found.emplace_back();
        ++next[lane];
        request.addresses[lane] = static_cast<std::uint64_t>(access.offset);
        request.lanes |= 1U << lane;
    }
    return found;
}

} // namespace lathe
