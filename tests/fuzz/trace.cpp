// Reads a trace file's JSON, and looks at the timeline in every way that the window does.
#include "fuzz.hpp"

#include <lathe/profiler/timeline_totals.hpp>
#include <lathe/profiler/trace_file.hpp>

void lathe::fuzz::try_input(std::string_view input) {
    Timeline timeline;
    try {
        timeline = parse_trace(input, "t");
    } catch (const TraceFileError& error) {
        require(std::string_view(error.what()).starts_with("t "), "an error names the file");
        return;
    }
    const TimeRange whole = timeline.whole();
    const Timeline::Matches matches = timeline.search("a");
    require((timeline.next_match(matches, no_event, true) == no_event) == (matches.count == 0), "a match is found");
    require(totals_of(timeline, whole).events == timeline.events().size(), "the totals count every event");

    std::size_t folded = 0;
    std::vector<Timeline::Piece> pieces;
    for (std::size_t row = 0; row < timeline.rows().size(); ++row) {
        timeline.fold(row, whole, whole.end / 3, &matches, pieces);
        std::int64_t free = 0;
        for (const Timeline::Piece& piece : pieces) {
            require(free <= piece.time.start && piece.time.end <= whole.end, "a row's events do not overlap");
            free = piece.time.end;
            folded += piece.count;
        }
    }
    require(folded == timeline.events().size(), "folding loses no event");
    for (const Timeline::Event& event : timeline.events()) {
        require(event.cause == no_event || !timeline.effects(event.cause).empty(), "a cause knows its effects");
    }
    std::vector<Timeline::Step> steps;
    for (std::size_t counter = 0; counter < timeline.counters().size(); ++counter) {
        timeline.fold_counter(counter, whole, whole.end / 3, steps);
        require(!steps.empty() && steps.back().value == timeline.counters()[counter].points.back().value,
                "a counter ends at its last value");
    }
}
