// The memories of a launch by address, and the instructions that have touched them.
#pragma once

#include "block_trace.hpp"

#include <lathe/checking/poison.hpp>

#include <map>

namespace lathe {

struct InspectedTensor {
    std::string name;
    TensorSpec spec;
    bool poisoned = false;  ///< Whether its elements held Poison of salt 0 until something wrote them.
    bool untouched = false; ///< Whether no earlier launch can have written any.
};

struct MappedMemory {
    Region region;
    std::optional<Poison> poison; ///< What an element holds while it is unwritten, where that is telling.

    [[nodiscard]] bool holds(const MemoryAccess& access) const {
        const std::uint64_t offset = access.address - region.base;
        return offset < region.bytes && access.bytes <= region.bytes - offset;
    }
    [[nodiscard]] std::int64_t offset_of(std::uint64_t address) const {
        return static_cast<std::int64_t>(address - region.base);
    }
    /// Memory of an unknown type is taken to have elements of `bytes`.
    [[nodiscard]] MemoryLayout layout(std::size_t bytes) const;

    bool is_tensor = false;
};

/// An instruction together with the memory that it touches.
struct MemoryUse {
    Site site = 0;
    const MappedMemory* memory = nullptr;
    AccessKind kind = AccessKind::read;
    std::uint32_t bytes = 0;

    bool operator==(const MemoryUse&) const = default;
};

class MemoryMap {
public:
    /// `tensors` are by their place among the kernel's arguments.
    void assign(const std::vector<Region>& regions, const std::map<int, InspectedTensor>& tensors);

    /// By address.
    [[nodiscard]] const std::vector<MappedMemory>& memories() const { return memories_; }
    [[nodiscard]] const std::vector<MemoryUse>& uses() const { return uses_; }

    /// The index of an access's use. Its memory is the nearest, which need not hold it, or null when all are far away.
    [[nodiscard]] std::uint16_t use_of(const MemoryAccess& access) {
        if (const std::uint16_t recent = recent_[slot_of(access.site)]; recent < uses_.size()) {
            const MemoryUse& use = uses_[recent];
            if (use.site == access.site && use.kind == access.kind && use.bytes == access.bytes &&
                use.memory != nullptr && use.memory->holds(access)) {
                return recent;
            }
        }
        return index_of({access.site, nearest(access.address), access.kind, access.bytes});
    }
    /// For an instruction that touches no memory.
    [[nodiscard]] std::uint16_t use_of(Site site) { return index_of({site}); }

private:
    [[nodiscard]] static std::size_t slot_of(Site site) { return site * 0x9E37'79B9'7F4A'7C15U >> 52U; }
    [[nodiscard]] const MappedMemory* nearest(std::uint64_t address) const;
    [[nodiscard]] std::uint16_t index_of(const MemoryUse& use);

    std::vector<MappedMemory> memories_;
    std::vector<MemoryUse> uses_;
    std::multimap<Site, std::uint16_t> by_site_;
    std::array<std::uint16_t, 4096> recent_{};
};

} // namespace lathe
