#include "focus_recorder.hpp"

#include "wording.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lathe {
namespace {

/// Memory of an unknown type is only known to be long enough once it has been touched.
std::optional<std::int64_t> place_of(const std::vector<std::int64_t>& index, const MappedMemory& memory) {
    const Shape shape = memory.layout(1).shape;
    const Shape axes = index.size() == 1 ? Shape{element_count(shape)} : shape;
    if (axes.size() != index.size()) {
        return std::nullopt;
    }
    std::int64_t place = 0;
    for (std::size_t axis = 0; axis < axes.size(); ++axis) {
        if (static_cast<std::size_t>(index[axis]) >= axes[axis]) {
            return std::nullopt;
        }
        place = place * static_cast<std::int64_t>(axes[axis]) + index[axis];
    }
    return place;
}

} // namespace

FocusRecorder::FocusRecorder(const InspectionFocus& focus, const Axes& grid, const MemoryMap& map)
    : traced_(number_in(grid, focus.group)) {
    const MappedMemory* named = nullptr;
    for (const MappedMemory& memory : map.memories()) {
        if (!focus.element || memory.region.name != focus.element->memory) {
            continue;
        }
        named = &memory;
        if (const auto place = place_of(focus.element->index, memory)) {
            watched_[&memory] = *place;
            history_.element = format_element(memory.layout(1), *place);
            home_ = memory.region.space == MemorySpace::shared ? std::optional(traced_.value_or(0)) : std::nullopt;
        }
    }
    if (named != nullptr && watched_.empty()) {
        const Region& region = named->region;
        throw Error(ErrorCategory::input,
                    fmt::format("{} has no element [{}]: {}", region.name, fmt::join(focus.element->index, ", "),
                                region.element_bytes != 0 ? "its shape is " + to_string(region.shape)
                                                          : fmt::format("it has {} bytes", region.bytes)));
    }
}

void FocusRecorder::access(const Moment& moment, const MemoryAccess& access, std::uint16_t use,
                           const MappedMemory& memory) {
    const std::int64_t offset = memory.offset_of(access.address);
    if (moment.group == traced_) {
        trace_.complete = trace_.complete && trace_.accesses.size() < BlockTrace::most_accesses;
        if (trace_.complete) {
            trace_.accesses.push_back({offset, moment.phase, static_cast<std::uint16_t>(moment.thread), use});
        }
    }
    const auto watched = watched_.find(&memory);
    if (watched == watched_.end() || moment.group != home_.value_or(moment.group)) {
        return;
    }
    const std::int64_t element = watched->second;
    const auto size =
        static_cast<std::int64_t>(memory.region.element_bytes != 0 ? memory.region.element_bytes : access.bytes);
    if (offset < (element + 1) * size && offset + access.bytes > element * size && memory.holds(access)) {
        if ((access.kind == AccessKind::read ? history_.reads : history_.writes)++ < ElementHistory::most_events) {
            history_.element = format_element(memory.layout(access.bytes), element);
            history_.events.push_back({moment, access.kind});
            event_uses_.push_back(use);
        }
    }
}

void FocusRecorder::barrier(std::uint64_t group, std::uint16_t use) {
    constexpr std::size_t most_barriers = 65536;
    if (group == traced_) {
        trace_.complete = trace_.complete && barriers_.size() < most_barriers;
        if (trace_.complete) {
            barriers_.push_back(use);
        }
    }
}

BlockTrace FocusRecorder::trace(const MemoryMap& map, const std::vector<Place>& places) {
    const std::vector<MemoryUse>& uses = map.uses();
    std::vector<bool> occurs(uses.size());
    for (const TracedAccess& access : trace_.accesses) {
        occurs[access.site] = true;
    }
    // The least that is taken from each at a time. The compiler's own tables have no name that a user would know.
    std::map<const MappedMemory*, std::size_t> sizes;
    for (std::size_t use = 0; use < uses.size(); ++use) {
        if (occurs[use] && !uses[use].memory->region.name.empty()) {
            std::size_t& size = sizes.try_emplace(uses[use].memory, uses[use].bytes).first->second;
            size = std::min<std::size_t>(size, uses[use].bytes);
        }
    }
    std::vector<const MappedMemory*> touched(sizes.size());
    std::transform(sizes.begin(), sizes.end(), touched.begin(), [](const auto& entry) { return entry.first; });
    std::sort(touched.begin(), touched.end(), [](const MappedMemory* left, const MappedMemory* right) {
        return std::tuple(!left->is_tensor, left->region.argument, left->region.name) <
               std::tuple(!right->is_tensor, right->region.argument, right->region.name);
    });
    trace_.memories.reserve(touched.size());
    for (const MappedMemory* memory : touched) {
        trace_.memories.push_back(memory->layout(sizes[memory]));
    }

    std::vector<std::uint16_t> site_of(uses.size());
    for (std::size_t use = 0; use < uses.size(); ++use) {
        const auto memory = std::find(touched.begin(), touched.end(), uses[use].memory);
        occurs[use] = occurs[use] && memory != touched.end();
        if (occurs[use]) {
            site_of[use] = static_cast<std::uint16_t>(trace_.sites.size());
            trace_.sites.push_back(
                {places[use], static_cast<std::size_t>(memory - touched.begin()), uses[use].kind, uses[use].bytes});
        }
    }
    std::erase_if(trace_.accesses, [&](const TracedAccess& access) { return !occurs[access.site]; });
    for (TracedAccess& access : trace_.accesses) {
        access.site = site_of[access.site];
    }
    trace_.barriers.reserve(barriers_.size());
    for (const std::uint16_t use : barriers_) {
        trace_.barriers.push_back(places[use]);
    }
    trace_.group = traced_.value_or(0);
    return std::move(trace_);
}

void FocusRecorder::finish(const MemoryMap& map, const std::vector<Place>& places, LaunchInspection& result) {
    if (traced_) {
        result.trace = trace(map, places);
    }
    if (!watched_.empty()) {
        for (std::size_t index = 0; index < event_uses_.size(); ++index) {
            history_.events[index].place = places[event_uses_[index]];
        }
        history_.complete = !result.cut_short && (home_ || result.inspected_groups == result.groups);
        result.history = std::move(history_);
    }
}

} // namespace lathe
