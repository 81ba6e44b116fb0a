#include "inspector.hpp"

#include "wording.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace lathe {

Inspector::Inspector(std::map<int, InspectedTensor> tensors, InspectionLimits limits, InspectionFocus focus)
    : tensors_(std::move(tensors)), limits_(limits), focus_(std::move(focus)), races_(limits.record_bytes) {}

void Inspector::begin_launch(ObservedLaunch launch) {
    result_.grid = launch.groups;
    result_.group_size = launch.group_size;
    result_.groups = total_of(launch.groups);
    map_.assign(launch.regions, tensors_);
    recorder_ = FocusRecorder(focus_, launch.groups, map_);
    // A sample would most likely miss the one thread that writes an element, so a search goes on for longer.
    const std::uint64_t shares = recorder_.needs_all_groups() ? 4 : focus_.exclusive ? 0 : 1;
    sampler_ = GroupSampler(launch.groups, shares * limits_.accesses, recorder_.group());
}

std::uint64_t Inspector::next_group(std::uint64_t group) const {
    return stop_ ? result_.groups : sampler_.next(group);
}

bool Inspector::begin_group(std::uint64_t group) {
    if (next_group(group) != group) {
        return false;
    }
    ++result_.inspected_groups;
    group_ = group;
    accesses_ = work_ = phase_ = 0;
    by_thread_.assign(total_of(result_.group_size), 0);
    recorded_ = recorder_.follows(group);
    spoilt_ = false;
    races_.begin_group(group, by_thread_.size());
    return true;
}

template <typename Describe>
void Inspector::sight(FindingKind kind, std::uint16_t use, std::uint16_t rival, Describe describe) {
    Sighting& sighting = sightings_[{kind, use, rival}];
    if (sighting.count == 0) {
        sighting = describe();
    }
    ++sighting.count;
}

std::string Inspector::who(std::uint32_t thread) const {
    return format_thread(now(thread), result_);
}

Inspector::Sighting Inspector::sighting_of(const MemoryAccess& access, std::uint16_t use, std::string_view more) const {
    const MappedMemory& memory = *map_.uses()[use].memory;
    const MemoryLayout layout = memory.layout(access.bytes);
    const std::int64_t element = layout.element_at(memory.offset_of(access.address));
    const bool runs_over = access.bytes > layout.element_bytes && !memory.holds(access);
    return {fmt::format("{} {} {}{}{}", who(access.thread), verb_of(access.kind),
                        runs_over ? fmt::format("{} bytes from ", access.bytes) : "", format_element(layout, element),
                        more),
            now(access.thread), element};
}

void Inspector::report_overrun(const MemoryAccess& access, std::uint16_t use) {
    sight(FindingKind::out_of_bounds, use, 0, [&]() -> Sighting {
        const MappedMemory* memory = map_.uses()[use].memory;
        if (memory == nullptr) {
            return {fmt::format("{} {} address {:#x}, which is in no tensor or variable", who(access.thread),
                                verb_of(access.kind), access.address),
                    now(access.thread)};
        }
        const MemoryLayout layout = memory->layout(access.bytes);
        const bool in_rows = !layout.is_tensor && layout.shape.size() > 1;
        return sighting_of(access, use,
                           fmt::format(", but {} has {}", layout.name,
                                       in_rows ? format_count(layout.shape[0], "row")
                                               : format_count(element_count(layout.shape), "element")));
    });
}

void Inspector::bad_index(std::uint32_t thread, Site site, std::int64_t index, std::size_t length) {
    spoilt_ = true;
    sight(FindingKind::out_of_bounds, map_.use_of(site), 0, [&]() -> Sighting {
        return {length == 0
                    ? who(thread) + " goes outside one of its own arrays"
                    : fmt::format("{} uses the index {} where the array's length is {}", who(thread), index, length),
                now(thread)};
    });
}

void Inspector::report_race(const MemoryAccess& access, std::uint16_t use, const Touch& rival) {
    // Whichever came first here, a race of a read and a write is laid at the read.
    const bool swapped = rival.kind == AccessKind::read || (access.kind != AccessKind::read && rival.use > use);
    sight(FindingKind::race, swapped ? rival.use : use, swapped ? use : rival.use, [&] {
        const Moment rivals{races_.group_of(rival), rival.thread};
        std::pair first(who(access.thread), verb_of(access.kind));
        std::pair second(format_thread(rivals, result_), verb_of(rival.kind));
        if (swapped) {
            std::swap(first, second);
        }
        Sighting sighting = sighting_of(access, use, {});
        sighting.text =
            fmt::format("{} {} {}, and {} {} it{}", first.first, first.second,
                        format_element(map_.uses()[use].memory->layout(access.bytes), *sighting.element), second.first,
                        second.second, rivals.group == group_ ? " with no barrier between them" : " in no fixed order");
        sighting.moment.thread = swapped && rivals.group == group_ ? rival.thread : access.thread;
        return sighting;
    });
}

void Inspector::settle_suspect(const MemoryAccess* next) {
    if (!suspect_) {
        return;
    }
    const MemoryAccess& access = suspect_->access;
    const bool same_thread = next != nullptr && next->thread == access.thread;
    bool harmless = same_thread && next->kind == AccessKind::atomic && next->address == access.address;
    if (access.kind == AccessKind::write) {
        if (same_thread && next->kind == AccessKind::read) {
            return; // The copy of a struct is announced as its write and then its read.
        }
        harmless = std::memcmp(access.contents, suspect_->before.data(), access.bytes) == 0;
    }
    if (!harmless) {
        report_race(access, suspect_->use, suspect_->rival);
    }
    suspect_.reset();
}

void Inspector::judge(const MemoryAccess& access, const MappedMemory& memory, std::uint16_t use) {
    const MemorySpace space = memory.region.space;
    const RaceDetector::Verdict verdict = races_.access(access, space, use);
    if (const auto& rival = verdict.rival) {
        Suspect suspect{access, use, *rival, {}};
        const bool both_write = access.kind == AccessKind::write && rival->kind == AccessKind::write &&
                                access.bytes <= suspect.before.size();
        if (!suspect_ && (both_write || (access.kind == AccessKind::read && rival->kind == AccessKind::atomic))) {
            std::memcpy(suspect.before.data(), access.contents, both_write ? access.bytes : 0);
            suspect_ = suspect;
        } else {
            report_race(access, use, *rival);
        }
    }
    if (!verdict.unwritten || spoilt_) {
        return;
    }
    // Once the records of this launch's writes are gone, only a wide poison tells.
    const std::size_t width = memory.poison ? memory.poison->bytes().size() : 0;
    const bool holds_poison = memory.poison && access.bytes >= width && memory.poison->is(access.contents) &&
                              (width >= 4 || !races_.has_forgotten());
    if (holds_poison || space == MemorySpace::shared) {
        sight(FindingKind::uninitialized, use, 0,
              [&] { return sighting_of(access, use, ", which nothing has written"); });
    }
}

void Inspector::cut_short(std::uint32_t thread, Site site, bool by_accesses) {
    if (!stop_) {
        stop_ = {now(thread), map_.use_of(site), by_accesses};
    }
    spoilt_ = result_.cut_short = true;
}

bool Inspector::work(std::uint32_t thread, Site site, std::uint32_t effort) {
    work_ += effort;
    if (work_ > 4 * limits_.accesses) {
        cut_short(thread, site, false);
    }
    return !stop_;
}

bool Inspector::access(const MemoryAccess& access) {
    if (suspect_) {
        settle_suspect(&access);
    }
    if (++accesses_ > 4 * limits_.accesses || stop_) {
        cut_short(access.thread, access.site, true);
        return false;
    }
    const std::uint16_t use = map_.use_of(access);
    const MappedMemory* memory = map_.uses()[use].memory;
    if (recorded_ && memory != nullptr) {
        recorder_.access(now(access.thread), access, use, *memory);
    }
    if (memory == nullptr || !memory->holds(access)) {
        report_overrun(access, use);
        spoilt_ = true;
        return false;
    }
    if (use >= by_use_.size()) {
        by_use_.resize(use + 1U);
    }
    ++by_use_[use];
    ++by_thread_[access.thread];
    if (memory->region.space != MemorySpace::constant && access.kind != AccessKind::atomic) {
        requests_.add(use, memory->region.space, access);
    }
    judge(access, *memory, use);
    return true;
}

void Inspector::barrier_at(Site site) {
    settle_suspect(nullptr);
    requests_.flush();
    races_.barrier();
    ++phase_;
    if (recorded_) {
        recorder_.barrier(group_, map_.use_of(site));
    }
}

void Inspector::warp_barrier(std::uint32_t warp, std::uint32_t lanes) {
    settle_suspect(nullptr);
    if (lanes == ~0U) {
        requests_.flush();
    }
    races_.warp_barrier(warp, lanes);
}

void Inspector::divergence(Site site, std::uint32_t waiting, std::uint32_t absent, bool of_warp) {
    if (!spoilt_) {
        sight(FindingKind::barrier_divergence, map_.use_of(site), 0, [&]() -> Sighting {
            return {of_warp ? fmt::format("{} is in the mask of this call, but does not come to it", who(absent))
                            : fmt::format("only {} of {} threads reach this barrier; {} does not", waiting,
                                          total_of(result_.group_size), who(absent)),
                    now(absent)};
        });
    }
}

void Inspector::end_group() {
    settle_suspect(nullptr);
    requests_.flush();
    result_.accesses += accesses_;
    result_.barriers += phase_;
    result_.busiest_thread = std::max(result_.busiest_thread, *std::max_element(by_thread_.begin(), by_thread_.end()));
    // Starting a thread costs about as much as a few accesses.
    sampler_.spend(accesses_ + work_ + 2 * by_thread_.size());
}

} // namespace lathe
