// Records what an InspectionFocus asks for: one block's accesses, and those to one element.
#pragma once

#include "inspection.hpp"
#include "memory_map.hpp"

namespace lathe {

class FocusRecorder {
public:
    FocusRecorder() = default;
    /// Throws an input Error for an index that the element's memory lacks.
    FocusRecorder(const InspectionFocus& focus, const Axes& grid, const MemoryMap& map);

    /// The one group that must run, if there is one.
    [[nodiscard]] std::optional<std::uint64_t> group() const { return traced_ ? traced_ : home_; }
    /// Whether any group may touch the element.
    [[nodiscard]] bool needs_all_groups() const { return !watched_.empty() && !home_; }
    [[nodiscard]] bool follows(std::uint64_t group) const {
        return group == traced_ || (!watched_.empty() && group == home_.value_or(group));
    }

    // For the groups that it follows.
    void access(const Moment& moment, const MemoryAccess& access, std::uint16_t use, const MappedMemory& memory);
    void barrier(std::uint64_t group, std::uint16_t use);

    /// `places` are those of the map's uses.
    void finish(const MemoryMap& map, const std::vector<Place>& places, LaunchInspection& result);

private:
    [[nodiscard]] BlockTrace trace(const MemoryMap& map, const std::vector<Place>& places);

    std::optional<std::uint64_t> traced_;
    BlockTrace trace_; ///< Its accesses name uses, not sites, until the end.
    std::vector<std::uint16_t> barriers_;

    /// The element's place in each memory of its name: several kernels may each have a `tile`.
    std::map<const MappedMemory*, std::int64_t> watched_;
    std::optional<std::uint64_t> home_; ///< For an element of shared memory, whose group's it is.
    ElementHistory history_;
    std::vector<std::uint16_t> event_uses_;
};

} // namespace lathe
