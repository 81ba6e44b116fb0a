#include "tuning_result.hpp"

#include "bindings.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe {

std::map<std::string, std::string> TuningResult::values_of(const tuning::Point& point) const {
    std::map<std::string, std::string> values;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        values[parameters[index].name] = to_string(parameters[index].values.at(point.at(index)));
    }
    return values;
}

std::string TuningResult::describe(const tuning::Point& point) const {
    std::string text;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
        if (const tuning::Parameter& parameter = parameters[index]; parameter.values.size() > 1) {
            text += fmt::format("{}{}={}", text.empty() ? "" : " ", parameter.name,
                                plain_text(parameter.values.at(point.at(index))));
        }
    }
    return text.empty() ? "the only configuration" : text;
}

std::vector<tuning::Observation> TuningResult::observations() const {
    std::vector<tuning::Observation> all;
    all.reserve(rows.size());
    for (const TuningRow& row : rows) {
        all.push_back({row.point, row.cost()});
    }
    return all;
}

std::optional<std::size_t> TuningResult::fastest() const {
    const auto found = std::ranges::min_element(rows, {}, &TuningRow::cost);
    return found != rows.end() && found->passed() ? std::optional<std::size_t>(found - rows.begin()) : std::nullopt;
}

std::string summary_of(const TuningResult& result) {
    if (!result.best) {
        return result.rows.empty()
                   ? "Nothing has been measured"
                   : fmt::format("No winner: {} failed", format_count(result.rows.size(), "configuration"));
    }
    const TuningRow& best = result.rows[*result.best];
    std::string text = fmt::format("{}: {}", result.describe(best.point), format_time(best.time.median));
    if (best.time.samples >= samples_for_interval) {
        text += " " + format_noise(best.time);
    }
    if (result.default_row == result.best) {
        text += ", the default";
    } else if (result.default_row && result.rows[*result.default_row].passed() && best.time.median > 0) {
        const TuningRow& usual = result.rows[*result.default_row];
        text += fmt::format(", {}× {} the default", format_number(usual.time.median / best.time.median),
                            usual.tied ? "the speed of" : "faster than");
    }
    if (const auto tied = std::ranges::count_if(result.rows, &TuningRow::tied); tied > 1) {
        text += "; tied with " + format_count(tied - 1, "other");
    }
    return text;
}

TuningResult replay(const TuningResult& recording, const tuning::SearchOptions& options) {
    return Replay(recording).search(options);
}

namespace {

std::vector<tuning::Point> points_of(const TuningResult& result) {
    std::vector<tuning::Point> points(result.rows.size());
    std::ranges::transform(result.rows, points.begin(), &TuningRow::point);
    return points;
}

} // namespace

Replay::Replay(const TuningResult& recording)
    : recording_(recording), space_(recording.parameters, points_of(recording)) {
    for (const TuningRow& row : recording.rows) {
        rows_.emplace(row.point, &row);
    }
}

TuningResult Replay::search(const tuning::SearchOptions& options) const {
    TuningResult visited{recording_.title, recording_.device, recording_.device_name, recording_.parameters,
                         space_.size()};
    static_cast<void>(tuning::search(
        space_, options, [&](const tuning::Point& point) { return visited.rows.emplace_back(row(point)).cost(); }));
    visited.best = visited.fastest();
    return visited;
}

double Replay::fraction_of_optimum(double time_ms) const {
    const std::optional<std::size_t> optimum = recording_.fastest();
    return !optimum ? 0 : time_ms > 0 ? recording_.rows[*optimum].time.median / time_ms : 1;
}

} // namespace lathe
