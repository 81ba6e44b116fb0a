#include "memory_map.hpp"

#include <algorithm>
#include <limits>

namespace lathe {

MemoryLayout MappedMemory::layout(std::size_t bytes) const {
    if (region.element_bytes != 0) {
        return {region.name, region.space, is_tensor, region.element_bytes, region.shape};
    }
    return {region.name, region.space, is_tensor, bytes, {region.bytes / bytes}};
}

void MemoryMap::assign(const std::vector<Region>& regions, const std::map<int, InspectedTensor>& tensors) {
    for (const Region& region : regions) {
        // A tensor that is passed twice is one memory.
        if (region.argument >= 0 && std::any_of(memories_.begin(), memories_.end(), [&](const MappedMemory& known) {
                return known.region.base == region.base;
            })) {
            continue;
        }
        MappedMemory& memory = memories_.emplace_back(MappedMemory{region});
        if (const auto found = tensors.find(region.argument); found != tensors.end()) {
            const InspectedTensor& tensor = found->second;
            memory.is_tensor = true;
            memory.region.name = tensor.name;
            memory.region.bytes = tensor.spec.bytes();
            memory.region.element_bytes = size_of(tensor.spec.type);
            memory.region.shape = tensor.spec.shape;
            // A narrow integer that an earlier launch wrote may well equal the poison by chance.
            if (tensor.poisoned &&
                (tensor.untouched || is_floating(tensor.spec.type) || memory.region.element_bytes >= 4)) {
                memory.poison.emplace(tensor.spec.type);
            }
        }
    }
    std::stable_sort(memories_.begin(), memories_.end(), [](const MappedMemory& left, const MappedMemory& right) {
        return left.region.base < right.region.base;
    });
}

const MappedMemory* MemoryMap::nearest(std::uint64_t address) const {
    const auto above = std::partition_point(memories_.begin(), memories_.end(),
                                            [&](const MappedMemory& memory) { return memory.region.base <= address; });
    const MappedMemory* found = above != memories_.end() ? &*above : nullptr;
    if (above != memories_.begin()) {
        const MappedMemory& below = *std::prev(above);
        const std::uint64_t end = below.region.base + below.region.bytes;
        found = found != nullptr && address >= end && found->region.base - address < address - end ? found : &below;
    }
    // No index of 32 bits leads further.
    constexpr std::uint64_t reach = std::uint64_t{1} << 36U;
    return found != nullptr && address - found->region.base + reach <= 2 * reach + found->region.bytes ? found
                                                                                                       : nullptr;
}

std::uint16_t MemoryMap::index_of(const MemoryUse& use) {
    const auto [first, last] = by_site_.equal_range(use.site);
    auto found = std::find_if(first, last, [&](const auto& entry) { return uses_[entry.second] == use; });
    if (found == last) {
        if (uses_.size() > std::numeric_limits<std::uint16_t>::max()) {
            throw Error(ErrorCategory::program,
                        "a kernel with more than 65,536 accesses in its code cannot be inspected");
        }
        found = by_site_.emplace(use.site, static_cast<std::uint16_t>(uses_.size()));
        uses_.push_back(use);
    }
    return recent_[slot_of(use.site)] = found->second;
}

} // namespace lathe
