#include "benchmark_charts.hpp"

#include "../charts/bar_chart.hpp"
#include "../charts/spread_chart.hpp"
#include "../limits/limit_charts.hpp"
#include "../state/strings.hpp"
#include "case_list.hpp"

#include <lathe/experiment/experiment.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace lathe::ui {
namespace {

using Style = XyChart::Series::Style;

QColor colourOf(const ReportCase& entry) {
    return deviceColour(entry.machine().hardware.id());
}

bool onOneDevice(const CaseGroup& group) {
    return std::all_of(group.cases.begin(), group.cases.end(),
                       [&](const ReportCase* entry) { return entry->device == group.cases.front()->device; });
}

QString quantity(Metric metric) {
    return metric == Metric::flops ? "throughput" : metric == Metric::bytes ? "bandwidth" : "time";
}

/// "Cold medians on CPU (OpenCL)".
QString basisOf(const CaseGroup& group) {
    const auto cold =
        static_cast<std::size_t>(std::count_if(group.cases.begin(), group.cases.end(),
                                               [](const ReportCase* entry) { return !entry->measured->cold.empty(); }));
    const char* regime = cold == group.cases.size() ? "Cold medians"
                         : cold == 0                ? "Warm medians"
                                                    : "Medians, cold for benchmarks and warm for plain runs,";
    return regime + (onOneDevice(group) ? " on " + group.cases.front()->device : "") + " with their 95% intervals. " +
           (group.metric == Metric::time ? "Lower is faster." : "Higher is faster.");
}

/// "4096", "64 Ki", "3 M".
QString sizeLabel(double size) {
    constexpr std::array<std::pair<double, const char*>, 6> units{
        {{0x1p30, " Gi"}, {1e9, " G"}, {0x1p20, " Mi"}, {1e6, " M"}, {0x1p10, " Ki"}, {1e3, " k"}}};
    for (const auto& [unit, name] : units) {
        if (size >= 10'000 && std::fmod(size, unit) == 0) {
            return QString::number(size / unit) + name;
        }
    }
    return QString::number(size, 'g', 10);
}

/// Logarithmic where the values span more than `ratio`.
bool spansWidely(const std::set<double>& values, double ratio) {
    return *values.begin() > 0 && *values.rbegin() / *values.begin() > ratio;
}

Axis speedAxis(Metric metric, const std::set<double>& values) {
    Axis axis = metric == Metric::time
                    ? Axis{.title = "Time", .label = [](double time) { return textOf(time, Metric::time); }}
                    : rateAxis(metric == Metric::flops ? "FLOP/s" : "B/s");
    axis.logarithmic = spansWidely(values, 20);
    if (!axis.logarithmic) {
        // From zero, so that heights can be compared.
        Scale scale;
        scale.include(0);
        scale.include(*values.rbegin());
        axis.ticks = scale.ticks(6);
        axis.ticks.push_back(axis.ticks.back() + axis.ticks.at(1));
    }
    return axis;
}

/// Each series of the group at the greatest size at which it was timed.
std::vector<const ReportCase*> largestOfEachSeries(const CaseGroup& group) {
    std::vector<const ReportCase*> largest;
    std::map<QString, std::size_t> places;
    for (const ReportCase* entry : group.cases) {
        const auto [place, fresh] = places.try_emplace(group.seriesOf(*entry), largest.size());
        if (fresh) {
            largest.push_back(entry);
        } else if (entry->measured->number(group.axis) > largest[place->second]->measured->number(group.axis)) {
            largest[place->second] = entry;
        }
    }
    return largest;
}

} // namespace

ChartFigure throughputFigure(const CaseGroup& group) {
    if (group.axis.empty()) {
        return {};
    }
    constexpr std::array tones{Tone::accent, Tone::warning, Tone::good, Tone::keyword,
                               Tone::bad,    Tone::type,    Tone::muted};
    const bool oneDevice = onOneDevice(group);
    auto chart = std::make_shared<XyChart>();
    std::map<QString, std::size_t> lines;
    std::map<QRgb, int> patterns;
    std::set<double> sizes;
    std::set<double> values;
    for (const ReportCase* entry : group.cases) {
        const std::optional<double> size = entry->measured->number(group.axis);
        if (!size) {
            continue;
        }
        const auto [line, fresh] = lines.try_emplace(group.seriesOf(*entry), lines.size());
        if (fresh) {
            chart->series.push_back({line->first,
                                     Style::measured,
                                     tones.at(line->second % tones.size()),
                                     {},
                                     colourOf(*entry),
                                     patterns[colourOf(*entry).rgb()]++});
        }
        const double value = valueOf(*entry, group.metric, entry->time.median);
        const double one = valueOf(*entry, group.metric, entry->time.low);
        const double other = valueOf(*entry, group.metric, entry->time.high);
        chart->series[line->second].points.push_back(
            {*size, value, entry->index, {}, std::min(one, other), std::max(one, other)});
        sizes.insert(*size);
        values.insert(value);
    }
    for (XyChart::Series& series : chart->series) {
        std::sort(series.points.begin(), series.points.end(), [](const auto& a, const auto& b) { return a.x < b.x; });
        // Several lines of one device are told apart by colour too.
        series.colour = oneDevice && lines.size() > 1 ? std::nullopt : series.colour;
    }
    chart->x = {.title = toQt(group.axis),
                .logarithmic = spansWidely(sizes, 3.9),
                .label = sizeLabel,
                .ticks = {sizes.begin(), sizes.end()}};
    chart->y = speedAxis(group.metric, values);
    return {group.title + ": " + quantity(group.metric) + " against " + toQt(group.axis), basisOf(group), chart,
            260 + 16 * static_cast<int>(std::min<std::size_t>(lines.size() / 3, 8))};
}

ChartFigure standingsFigure(const CaseGroup& group) {
    const std::vector<const ReportCase*> standings = group.standings();
    auto chart = std::make_shared<BarChart>();
    for (const ReportCase* entry : standings) {
        const double value = valueOf(*entry, group.metric, entry->time.median);
        const double one = valueOf(*entry, group.metric, entry->time.low);
        const double other = valueOf(*entry, group.metric, entry->time.high);
        const QString series = group.seriesOf(*entry);
        chart->bars.push_back({series.isEmpty() ? entry->device : series, value, textOf(value, group.metric),
                               Tone::accent, std::pair(std::min(one, other), std::max(one, other)), entry->index,
                               colourOf(*entry)});
    }
    const QString size = standings.empty() ? QString() : group.sizeOf(*standings.front());
    return {group.title + ": " + quantity(group.metric) + (size.isEmpty() ? "" : " at " + size), basisOf(group), chart,
            28 + 22 * static_cast<int>(std::min<std::size_t>(standings.size(), 24))};
}

std::vector<ChartFigure> throughputFigures(const BenchmarkResult& result) {
    const CaseList list({{QString(), &result}});
    std::vector<ChartFigure> figures;
    for (const CaseGroup& experiment : list.experiments()) {
        for (const CaseGroup& group : experiment.byType()) {
            figures.push_back(group.axis.empty() ? standingsFigure(group) : throughputFigure(group));
        }
    }
    return figures;
}

std::vector<ChartFigure> distributionFigures(const CaseList& list) {
    constexpr std::size_t rowsInAFigure = 32;
    const bool all = std::count_if(list.cases().begin(), list.cases().end(), [](const ReportCase& entry) {
                         return entry.ranked();
                     }) <= std::ptrdiff_t{rowsInAFigure};
    std::vector<SpreadChart::Row> rows;
    bool anyFlagged = false;
    for (const CaseGroup& experiment : list.experiments()) {
        const std::vector<CaseGroup> groups = experiment.byType();
        for (const CaseGroup& group : groups) {
            for (const ReportCase* entry : all ? group.cases : largestOfEachSeries(group)) {
                const Measurement& measurement = entry->measured->headline();
                QStringList parts{list.experiments().size() > 1 ? toQt(entry->experiment().name) : QString(),
                                  groups.size() > 1 ? toQt(group.type) : QString(), group.seriesOf(*entry),
                                  group.sizeOf(*entry)};
                const QString label = joinFilled(parts, ", ");
                std::vector<bool> flagged(measurement.samples_ms.size());
                for (const std::size_t sample : measurement.throttled) {
                    flagged.at(sample) = true;
                    anyFlagged = true;
                }
                rows.push_back({label.isEmpty() ? entry->device : label, textOf(entry->time.median, Metric::time),
                                measurement.samples_ms, std::move(flagged), colourOf(*entry), entry->index});
            }
        }
    }
    const QString caption = QString("A dot is a sample, and a box holds the middle half. ") +
                            (anyFlagged ? "A cross was taken while the device was slowed. " : "") +
                            "Numbers at the ends count samples beyond the axis; the median is on the right.";
    const std::size_t count = (rows.size() + rowsInAFigure - 1) / rowsInAFigure;
    std::vector<ChartFigure> figures;
    for (std::size_t part = 0; part < count; ++part) {
        auto chart = std::make_shared<SpreadChart>();
        chart->rows.assign(rows.begin() + static_cast<std::ptrdiff_t>(rows.size() * part / count),
                           rows.begin() + static_cast<std::ptrdiff_t>(rows.size() * (part + 1) / count));
        figures.push_back(
            {QString(all ? "Samples around their median" : "Samples around their median, at the largest sizes") +
                 (count > 1 ? QString(" (%1 of %2)").arg(part + 1).arg(count) : ""),
             caption, chart,
             24 + SpreadChart::axisHeight + SpreadChart::rowHeight * static_cast<int>(chart->rows.size())});
    }
    return figures;
}

std::vector<ChartFigure> rooflineFigures(const CaseList& list) {
    std::vector<ChartFigure> figures;
    for (const ReportCase* first : list.devices()) {
        const std::optional<Peaks>& peaks = first->machine().peaks;
        const std::string id = first->machine().hardware.id();
        std::vector<WorkMark> marks;
        for (const CaseGroup& experiment : list.experiments()) {
            const std::vector<CaseGroup> groups = experiment.byType();
            for (const CaseGroup& group : groups) {
                for (const ReportCase* entry : largestOfEachSeries(group)) {
                    const BenchmarkCase& measured = *entry->measured;
                    if (entry->device == first->device && measured.flops > 0 && measured.bytes > 0) {
                        QStringList parts{toQt(entry->experiment().name),
                                          measured.variant == default_variant ? "" : toQt(measured.variant),
                                          groups.size() > 1 ? toQt(group.type) : "", entry->origin};
                        marks.push_back({id, entry->workload(), joinFilled(parts, " ")});
                    }
                }
            }
        }
        if (!peaks || marks.empty()) {
            continue;
        }
        figures.push_back(
            {"Roofline of " + first->device,
             "The roofs are the device's measured peaks. A dot is a case at its largest size, placed by its "
             "declared operations and bytes.",
             rooflineChart({{id, *peaks, marks.front().work.arithmetic, true, 0, first->device}}, marks), 320});
    }
    return figures;
}

} // namespace lathe::ui
