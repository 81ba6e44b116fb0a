#include "inspect_focus.hpp"

#include "text_output.hpp"

#include <lathe/base/units.hpp>
#include <lathe/inspection/wording.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <set>

namespace lathe::cli {
namespace {

struct Threads {
    std::uint64_t first;
    std::uint64_t count;
    std::string name;
};

/// Nothing when the launch has no such thread or warp.
std::optional<Threads> chosen_threads(const FocusOptions& options, const LaunchInspection& launch) {
    const std::uint64_t all = total_of(launch.group_size);
    const std::string block = "lock " + format_coordinates(launch.trace->group, launch.grid);
    if (!options.thread.empty()) {
        const auto thread = number_in(launch.group_size, parse_coordinates(options.thread));
        return thread ? std::optional(Threads{
                            *thread, 1,
                            fmt::format("Thread {} of b{}", format_coordinates(*thread, launch.group_size), block)})
                      : std::nullopt;
    }
    if (!options.warp.empty()) {
        const auto warp = number_in({warps_of(launch.group_size), 1, 1}, parse_coordinates(options.warp));
        return warp
                   ? std::optional(Threads{*warp * warp_lanes, warp_lanes, fmt::format("Warp {} of b{}", *warp, block)})
                   : std::nullopt;
    }
    return Threads{0, all, "B" + block};
}

/// One access of a thread, or all that several threads make at one site between two barriers.
struct Row {
    std::uint32_t phase;
    const TracedSite* site;
    ElementRange elements;
    std::uint64_t count = 0;
    std::set<std::uint16_t> threads;
};

std::vector<Row> rows_of(const BlockTrace& trace, const Threads& threads, bool each) {
    std::vector<Row> rows;
    std::map<std::pair<std::uint32_t, std::uint16_t>, std::size_t> known;
    for (const TracedAccess& access : trace.accesses) {
        if (access.thread - threads.first >= threads.count) {
            continue;
        }
        const ElementRange elements = trace.elements_of(access);
        const std::size_t index =
            each ? rows.size() : known.try_emplace({access.phase, access.site}, rows.size()).first->second;
        Row& row = index < rows.size() ? rows[index]
                                       : rows.emplace_back(Row{access.phase, &trace.sites[access.site], elements});
        row.elements = {std::min(row.elements.first, elements.first), std::max(row.elements.end, elements.end)};
        ++row.count;
        row.threads.insert(access.thread);
    }
    return rows;
}

void print_trace(const BlockTrace& trace, const Threads& threads, bool each) {
    constexpr std::size_t most_rows = 200;
    const std::vector<Row> rows = rows_of(trace, threads, each);
    fmt::print("\n{}{}\n", threads.name, rows.empty() ? " touches no memory." : ":");
    std::vector<std::vector<std::string>> table{
        {"LINE", "ACCESS", "ELEMENTS", each ? "" : "THREADS", each ? "" : "ACCESSES"}};
    std::uint32_t phase = 0;
    for (const Row& row : std::span(rows).first(std::min(rows.size(), most_rows))) {
        if (row.phase != phase) {
            table.push_back({short_place(trace.barriers.at(row.phase - 1)),
                             row.phase == phase + 1 ? fmt::format("barrier {}", row.phase)
                                                    : fmt::format("barriers {} to {}", phase + 1, row.phase),
                             "", "", ""});
            phase = row.phase;
        }
        const MemoryLayout& memory = trace.memories[row.site->memory];
        const std::string first = format_element(memory, row.elements.first);
        table.push_back({short_place(row.site->place), std::string(to_string(row.site->kind)),
                         row.elements.end == row.elements.first + 1
                             ? first
                             : fmt::format("{} to {}", first, format_element(memory, row.elements.end - 1)),
                         each ? "" : format_count(row.threads.size()), each ? "" : format_count(row.count)});
    }
    if (!rows.empty()) {
        print_table(table);
    }
    if (rows.size() > most_rows) {
        fmt::print("Note: --json gives the other {}.\n", format_count(rows.size() - most_rows, "row"));
    }
    if (!trace.complete) {
        fmt::print("Note: the block is too long to trace, so this is only its start.\n");
    }
}

void print_history(const ElementHistory& history, const LaunchInspection& launch) {
    fmt::print("\n{} has {}\n", history.element, format_history(history));
    std::vector<std::vector<std::string>> table{{"LINE", "ACCESS", "THREAD", "BLOCK", "BARRIERS PASSED"}};
    for (const ElementHistory::Event& event : history.events) {
        table.push_back({short_place(event.place), std::string(to_string(event.kind)),
                         format_coordinates(event.moment.thread, launch.group_size),
                         format_coordinates(event.moment.group, launch.grid), std::to_string(event.moment.phase)});
    }
    if (!history.events.empty()) {
        print_table(table);
    }
    if (history.events.size() < history.reads + history.writes) {
        fmt::print("Note: at most the first {} of each are listed.\n", ElementHistory::most_events);
    }
}

Json json_of(const BlockTrace& trace, const Threads& threads, bool each) {
    Json accesses = Json::array();
    for (const Row& row : rows_of(trace, threads, each)) {
        accesses.push_back({{"file", row.site->place.file},
                            {"line", row.site->place.line},
                            {"barriers_passed", row.phase},
                            {"access", to_string(row.site->kind)},
                            {"memory", trace.memories[row.site->memory].name},
                            {"first", row.elements.first},
                            {"last", row.elements.end - 1},
                            {"threads", row.threads.size()},
                            {"count", row.count}});
    }
    Json barriers = Json::array();
    for (const Place& place : trace.barriers) {
        barriers.push_back({{"file", place.file}, {"line", place.line}});
    }
    return {{"block", trace.group},
            {"complete", trace.complete},
            {"barriers", std::move(barriers)},
            {"accesses", std::move(accesses)}};
}

Json json_of(const ElementHistory& history) {
    Json accesses = Json::array();
    for (const ElementHistory::Event& event : history.events) {
        accesses.push_back({{"file", event.place.file},
                            {"line", event.place.line},
                            {"access", to_string(event.kind)},
                            {"block", event.moment.group},
                            {"thread", event.moment.thread},
                            {"barriers_passed", event.moment.phase}});
    }
    return {{"element", history.element},
            {"writes", history.writes},
            {"reads", history.reads},
            {"complete", history.complete},
            {"accesses", std::move(accesses)}};
}

/// With --who, a block only says whose shared memory is meant.
std::optional<Threads> traced_threads(const FocusOptions& options, const LaunchInspection& launch) {
    const bool wanted = options.who.empty() || !options.thread.empty() || !options.warp.empty();
    return wanted && launch.trace ? chosen_threads(options, launch) : std::nullopt;
}

} // namespace

InspectionFocus focus_of(const FocusOptions& options) {
    InspectionFocus focus;
    if (!options.thread.empty() && !options.warp.empty()) {
        throw Error(ErrorCategory::input, "give --thread or --warp, not both");
    }
    if (const std::string threads = options.thread + options.warp; !threads.empty()) {
        static_cast<void>(parse_coordinates(threads));
        focus.group = {0};
    }
    if (!options.block.empty()) {
        focus.group = parse_coordinates(options.block);
    }
    if (!options.who.empty()) {
        focus.element = parse_element(options.who);
    }
    if (!options.launch.empty()) {
        const std::vector<std::uint64_t> number = parse_coordinates(options.launch);
        if (number.size() > 1 || number[0] == 0) {
            throw Error(ErrorCategory::input, "--launch takes one number, and the first launch is 1");
        }
        focus.launch = number[0] - 1;
    }
    focus.exclusive = !focus.group.empty() || focus.element;
    return focus;
}

void require_focus(const FocusOptions& options, const std::vector<LaunchInspection>& launches) {
    const auto none = [&](auto test) { return std::none_of(launches.begin(), launches.end(), test); };
    const auto extent = [](const Axes& axes) { return format_extent(axes, axes[2] > 1 ? 3 : axes[1] > 1 ? 2 : 1); };
    const InspectionFocus focus = focus_of(options);
    const LaunchInspection& last = launches.back();
    if (!focus.group.empty() && none([](const LaunchInspection& launch) { return launch.trace.has_value(); })) {
        throw Error(ErrorCategory::input, fmt::format("there is no block {}: {} has a grid of {}, counted from 0",
                                                      options.block, last.kernel, extent(last.grid)));
    }
    if (!focus.group.empty() &&
        none([&](const LaunchInspection& launch) { return launch.trace && chosen_threads(options, launch); })) {
        throw Error(ErrorCategory::input,
                    fmt::format("there is no {} {}{}: {} has blocks of {} threads, counted from 0",
                                options.warp.empty() ? "thread" : "warp", options.thread, options.warp, last.kernel,
                                extent(last.group_size)));
    }
    if (focus.element && none([](const LaunchInspection& launch) { return launch.history.has_value(); })) {
        throw Error(ErrorCategory::input,
                    fmt::format("no inspected kernel has a tensor or a shared array '{}'; a tensor goes by its name in "
                                "the experiment",
                                focus.element->memory));
    }
}

void print_focus(const FocusOptions& options, const LaunchInspection& launch) {
    if (const auto threads = traced_threads(options, launch)) {
        print_trace(*launch.trace, *threads, !options.thread.empty());
    }
    if (launch.history) {
        print_history(*launch.history, launch);
    }
}

void add_focus(const FocusOptions& options, const LaunchInspection& launch, Json& object) {
    if (const auto threads = traced_threads(options, launch)) {
        object["trace"] = json_of(*launch.trace, *threads, !options.thread.empty());
    }
    if (launch.history) {
        object["who"] = json_of(*launch.history);
    }
}

std::string short_place(const Place& place) {
    return fmt::format("{}:{}", std::filesystem::path(place.file).filename().string(), place.line);
}

} // namespace lathe::cli
