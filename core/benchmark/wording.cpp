#include "wording.hpp"

#include <lathe/base/units.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lathe {

CaseWords words_for(const BenchmarkCase& measured) {
    if (!measured.passed()) {
        const bool done = measured.state == CaseState::done;
        return {.status = std::string(done                                   ? label(measured.status)
                                      : measured.state == CaseState::skipped ? "Skipped"
                                                                             : "Pending"),
                .note = measured.message};
    }
    const Measurement& cold = measured.headline();
    const double time = cold.timing().median;
    CaseWords words{.status = std::string(label(measured.status)),
                    .cold = format_time(time),
                    .noise = fmt::format("{:.1f}%", 100 * cold.noise()),
                    .batch = measured.batch.empty() ? "" : format_time(measured.batch.timing().median),
                    .sampling = fmt::format("{}, {}", cold.samples_ms.size(), to_string(cold.stop))};
    // With more than this many flops to a byte, arithmetic says more than bandwidth on any device.
    constexpr double dense = 8;
    if (const bool computes = measured.flops > dense * measured.bytes;
        !measured.emulated && time > 0 && (computes || measured.bytes > 0)) {
        words.rate =
            format_rate(1e3 * (computes ? measured.flops : measured.bytes) / time, computes ? "FLOP/s" : "B/s");
    }
    std::vector<std::string> notes{measured.emulated ? "emulated" : "", cold.note,
                                   measured.batch.note.empty() ? "" : "no batches: " + measured.batch.note};
    for (const Regime regime : {Regime::cold, Regime::batch}) {
        if (const Measurement& taken = measured.measurement(regime); !taken.throttled.empty()) {
            notes.push_back(fmt::format("{} of {} {} samples throttled: {}", taken.throttled.size(),
                                        taken.samples_ms.size(), to_string(regime), taken.throttle_cause));
            break;
        }
    }
    std::erase(notes, "");
    words.note = fmt::format("{}", fmt::join(notes, "; "));
    return words;
}

std::string tally(const BenchmarkResult& result) {
    std::vector<std::string> parts;
    for (const char* outcome :
         {"correct", "unchecked", "wrong", "compile_error", "crashed", "timeout", "invalid", "skipped", "pending"}) {
        if (const auto count = std::ranges::count(result.cases, std::string_view(outcome), &BenchmarkCase::outcome);
            count > 0) {
            std::ranges::replace(parts.emplace_back(fmt::format("{} {}", count, outcome)), '_', ' ');
        }
    }
    return fmt::format("{}", fmt::join(parts, ", "));
}

std::string time_left(const BenchmarkResult& result) {
    double total_ms = 0;
    double done = 0;
    for (const BenchmarkCase& measured : result.cases) {
        total_ms += measured.wall_ms;
        done += measured.state == CaseState::done ? 1 : 0;
    }
    if (done == 0 || result.pending() == 0) {
        return {};
    }
    const double seconds = total_ms / done * static_cast<double>(result.pending()) / 1e3;
    return seconds < 90 ? fmt::format("about {:.0f} s left", 5 * std::ceil(seconds / 5))
                        : fmt::format("about {:.0f} min left", seconds / 60);
}

} // namespace lathe
