// What the inspector found out about the accesses of kernels.
#pragma once

#include "block_trace.hpp"

#include <lathe/compute/compute_json.hpp>

#include <optional>

namespace lathe {

enum class FindingKind : std::uint8_t {
    out_of_bounds,
    race,
    uninitialized,
    barrier_divergence,
    uncoalesced,
    bank_conflict,
};

/// As in JSON: "bank_conflict".
[[nodiscard]] std::string_view to_string(FindingKind kind);
[[nodiscard]] Severity severity_of(FindingKind kind);

/// When, and by which thread, something was done.
struct Moment {
    std::uint64_t group = 0;
    std::uint32_t thread = 0;
    std::uint32_t phase = 0; ///< How many barriers the group had passed.
};

/// One for each kind, line and memory. The message describes its first occurrence.
struct Finding {
    FindingKind kind = FindingKind::out_of_bounds;
    Place place;
    std::string memory; ///< The tensor or variable; empty for a barrier.
    std::string message;
    std::uint64_t count = 1;
    std::optional<Moment> moment;        ///< Of an error's first occurrence.
    std::optional<std::int64_t> element; ///< Its place in `memory`, counted in elements.
};

/// What one line's reads or writes of one memory cost, over all the warps that were inspected.
struct AccessFigures {
    Place place;
    std::string memory;
    MemorySpace space = MemorySpace::global;
    AccessKind kind = AccessKind::read;
    std::uint64_t requests = 0;   ///< One is what the lanes of a warp do together.
    std::uint64_t cost = 0;       ///< Sectors of 32 bytes in global memory, passes over the banks in shared memory.
    std::uint64_t ideal = 0;      ///< The least cost for the same number of bytes.
    std::uint32_t worst_ways = 0; ///< In shared memory, the most words that were asked of one bank at a time.
};

/// The accesses that single threads have made within one memory.
struct AccessCounts {
    std::string memory;
    MemorySpace space = MemorySpace::global;
    std::uint64_t reads = 0;
    std::uint64_t writes = 0;
    std::uint64_t atomics = 0;
};

/// An element as a user names it. One index counts through all axes.
struct ElementName {
    std::string memory;
    std::vector<std::int64_t> index;
};

/// What to record besides findings and figures.
struct InspectionFocus {
    std::optional<std::size_t> launch;  ///< Inspects this one alone, counted from 0.
    std::vector<std::uint64_t> group;   ///< To be traced: its number, or its coordinates. Empty for none.
    std::optional<ElementName> element; ///< Whose accesses are wanted. In shared memory, those of `group`.
    bool exclusive = false;             ///< Runs only the groups that the above need.
};

/// The accesses to one element.
struct ElementHistory {
    /// Of reads, and of writes with atomics.
    static constexpr std::size_t most_events = 16;

    struct Event {
        Moment moment;
        AccessKind kind = AccessKind::read;
        Place place;
    };
    std::string element; ///< "y[1, 3]".
    std::uint64_t reads = 0;
    std::uint64_t writes = 0;
    std::vector<Event> events; ///< The first ones.
    bool complete = true;      ///< False when a group that could touch it was not run to its end.
};

struct LaunchInspection {
    std::string kernel;
    std::string simulator; ///< "emulator" or "oclgrind".
    Axes grid{1, 1, 1};
    Axes group_size{1, 1, 1};
    std::uint64_t groups = 0;
    std::uint64_t inspected_groups = 0; ///< Fewer than `groups` for a launch that was sampled.
    std::uint64_t accesses = 0;
    std::uint64_t barriers = 0;       ///< Of whole groups, summed over those that were inspected.
    std::uint64_t busiest_thread = 0; ///< The most accesses that one thread made.
    std::vector<AccessCounts> counts; ///< For each memory that was touched.
    std::vector<Finding> findings;    ///< Errors first, and then by line.
    std::vector<AccessFigures> figures;
    std::vector<std::string> notes; ///< What was left out, and why.
    bool cut_short = false;         ///< Whether a group was stopped, as one with an endless loop is.
    // Nothing unless the focus asked for it, and the launch has that group or memory.
    std::optional<BlockTrace> trace;
    std::optional<ElementHistory> history;
};

LATHE_DECLARE_JSON(InspectionFocus);
LATHE_DECLARE_JSON(LaunchInspection);

} // namespace lathe
