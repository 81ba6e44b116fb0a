// The part of the Inspector that turns what it has seen into findings, figures and notes.
#include "inspector.hpp"
#include "wording.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {
namespace {

/// Whether a pattern costs enough more than the ideal to be worth a warning. A warp that is merely out of step with
/// the sectors, or that straddles two rows, is not.
bool is_wasteful(const AccessFigures& figures) {
    return figures.space == MemorySpace::shared
               ? 2 * figures.cost >= 3 * figures.ideal
               : 10 * figures.cost >= 19 * figures.ideal && figures.cost >= figures.ideal + 2 * figures.requests;
}

Finding warning_for(const AccessFigures& figures) {
    const auto each = [&](std::uint64_t total) { return format_per_request(total, figures); };
    const std::string what = fmt::format("a warp's {} of {}", to_string(figures.kind), figures.memory);
    if (figures.space == MemorySpace::shared) {
        return {FindingKind::bank_conflict, figures.place, figures.memory,
                fmt::format("{} has {}-way bank conflicts: it takes {} passes where {} would do", what,
                            figures.worst_ways, each(figures.cost), each(figures.ideal)),
                figures.requests};
    }
    return {FindingKind::uncoalesced, figures.place, figures.memory,
            fmt::format("{} is not coalesced: it touches {} sectors of 32 bytes where {} would do", what,
                        each(figures.cost), each(figures.ideal)),
            figures.requests};
}

} // namespace

void Inspector::add_finding(Finding finding) {
    const auto same = std::find_if(result_.findings.begin(), result_.findings.end(), [&](const Finding& other) {
        return std::tie(other.kind, other.place.file, other.place.line, other.memory) ==
               std::tie(finding.kind, finding.place.file, finding.place.line, finding.memory);
    });
    if (same != result_.findings.end()) {
        same->count += finding.count;
    } else {
        result_.findings.push_back(std::move(finding));
    }
}

void Inspector::add_errors(const std::vector<Place>& places) {
    for (const auto& [key, sighting] : sightings_) {
        const auto [kind, use, rival] = key;
        // Threads run one after the other here, so a read that races with the first write also comes before it.
        const auto race = sightings_.lower_bound({FindingKind::race, use, 0});
        if (kind == FindingKind::uninitialized && race != sightings_.end() &&
            std::get<0>(race->first) == FindingKind::race && std::get<1>(race->first) == use) {
            continue;
        }
        Finding finding{kind,
                        places[use],
                        map_.uses()[use].memory != nullptr ? map_.uses()[use].memory->region.name : "",
                        sighting.text,
                        sighting.count,
                        sighting.moment,
                        sighting.element};
        if (const Place& other = places[rival]; kind == FindingKind::race && other.file != finding.place.file) {
            finding.message += fmt::format(" (the second at {}:{})", other.file, other.line);
        } else if (kind == FindingKind::race && other.line != finding.place.line) {
            finding.message += fmt::format(" (the second on line {})", other.line);
        }
        add_finding(std::move(finding));
    }
}

void Inspector::add_figures(const std::vector<Place>& places) {
    std::map<std::tuple<std::string, int, AccessKind, std::string, MemorySpace>, RequestCost> lines;
    for (std::size_t use = 0; use < map_.uses().size(); ++use) {
        if (const RequestCost cost = requests_.cost(use); cost.requests > 0) {
            const Region& region = map_.uses()[use].memory->region;
            lines[{places[use].file, places[use].line, map_.uses()[use].kind, region.name, region.space}] += cost;
        }
    }
    for (const auto& [key, cost] : lines) {
        const auto& [file, line, kind, memory, space] = key;
        const AccessFigures& figures = result_.figures.emplace_back(
            AccessFigures{{file, line}, memory, space, kind, cost.requests, cost.cost, cost.ideal, cost.worst_ways});
        if (is_wasteful(figures)) {
            add_finding(warning_for(figures));
        }
    }
}

void Inspector::add_counts() {
    std::map<const MappedMemory*, AccessCounts> memories;
    for (std::size_t index = 0; index < by_use_.size(); ++index) {
        if (const MemoryUse& use = map_.uses()[index]; by_use_[index] > 0 && !use.memory->region.name.empty()) {
            const Region& region = use.memory->region;
            AccessCounts& counts =
                memories.try_emplace(use.memory, AccessCounts{region.name, region.space}).first->second;
            (use.kind == AccessKind::read    ? counts.reads
             : use.kind == AccessKind::write ? counts.writes
                                             : counts.atomics) += by_use_[index];
        }
    }
    std::transform(memories.begin(), memories.end(), std::back_inserter(result_.counts),
                   [](const auto& entry) { return entry.second; });
    std::stable_sort(result_.counts.begin(), result_.counts.end(),
                     [](const AccessCounts& left, const AccessCounts& right) { return left.memory < right.memory; });
}

void Inspector::add_notes(const std::vector<Place>& places) {
    if (stop_) {
        const Place& place = places[stop_->use];
        result_.notes.push_back(
            fmt::format("block {} was stopped after {}{}; it is too long to inspect, or has an endless loop",
                        format_coordinates(stop_->moment.group, result_.grid),
                        stop_->by_accesses ? format_count(4 * limits_.accesses) + " accesses" : "too many steps",
                        place.line == 0 ? ""
                                        : fmt::format(", with thread {} on line {} of {}",
                                                      format_coordinates(stop_->moment.thread, result_.group_size),
                                                      place.line, place.file)));
    }
    if (result_.inspected_groups < result_.groups) {
        result_.notes.push_back(
            fmt::format("the launch was sampled: {} of {} {} inspected", format_count(result_.inspected_groups),
                        format_count(result_.groups, "block"), result_.inspected_groups == 1 ? "was" : "were"));
    }
    if (races_.has_forgotten()) {
        result_.notes.emplace_back("the launch touches so much memory that races between distant blocks may be missed");
    }
}

void Inspector::end_launch(const Locate& locate) {
    std::vector<Site> sites(map_.uses().size());
    std::transform(map_.uses().begin(), map_.uses().end(), sites.begin(),
                   [](const MemoryUse& use) { return use.site; });
    const std::vector<Place> places = locate(sites);
    add_errors(places);
    add_figures(places);
    std::stable_sort(result_.findings.begin(), result_.findings.end(), [](const Finding& left, const Finding& right) {
        return std::tuple(severity_of(left.kind), left.place.file, left.place.line) <
               std::tuple(severity_of(right.kind), right.place.file, right.place.line);
    });
    add_counts();
    add_notes(places);
    recorder_.finish(map_, places, result_);
}

} // namespace lathe
