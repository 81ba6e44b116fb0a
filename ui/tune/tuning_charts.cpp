#include "tuning_charts.hpp"

#include "../charts/bar_chart.hpp"
#include "../charts/grid_chart.hpp"
#include "../charts/parallel_chart.hpp"
#include "../charts/xy_chart.hpp"
#include "../state/strings.hpp"

#include <lathe/base/units.hpp>

namespace lathe::ui {
namespace {

using Style = XyChart::Series::Style;

QString timeText(double milliseconds) {
    return toQt(format_time(milliseconds));
}

Axis timeAxis(const QString& title = {}) {
    return {.title = title, .logarithmic = true, .label = timeText};
}

bool hasTimes(const Findings& findings) {
    return findings.failures < findings.result.rows.size();
}

} // namespace

SharedChart progressChart(const Findings& findings) {
    const TuningResult& result = findings.result;
    if (result.rows.empty()) {
        return nullptr;
    }
    XyChart::Series measured{{}, Style::dots, Tone::muted};
    XyChart::Series failed{Tr::tr("failed"), Style::rug, Tone::bad};
    XyChart::Series base{Tr::tr("default"), Style::level, Tone::warning};
    XyChart::Series best{Tr::tr("best so far"), Style::steps, Tone::good};
    for (std::size_t row = 0; row < result.rows.size(); ++row) {
        const auto time = findings.timeOf(row);
        const XyChart::Point point{static_cast<double>(row + 1), time.value_or(0), row};
        (time ? measured : failed).points.push_back(point);
        if (time && (best.points.empty() || *time < best.points.back().y)) {
            best.points.push_back(point);
        }
        if (time && row == result.default_row) {
            base.points.push_back(point);
        }
    }
    if (!best.points.empty()) {
        best.points.push_back({static_cast<double>(result.rows.size()), best.points.back().y});
    }
    auto chart = std::make_shared<XyChart>();
    chart->x = {.title = Tr::tr("configurations"), .whole = true, .label = [](double count) {
                    return toQt(format_count(static_cast<std::uint64_t>(std::max(count, 0.0))));
                }};
    chart->y = timeAxis();
    chart->series = {std::move(measured), std::move(best), std::move(base), std::move(failed)};
    return chart;
}

SharedChart landscapeChart(const Findings& findings, std::size_t across, std::size_t up) {
    if (findings.result.rows.empty() || std::max(across, up) >= findings.dimensions.size()) {
        return nullptr;
    }
    const Findings::Dimension& x = findings.dimensions[across];
    const Findings::Dimension& y = findings.dimensions[up];
    auto chart = std::make_shared<GridChart>();
    chart->columnTitle = x.name;
    chart->columns = x.labels;
    chart->rowTitle = across == up ? "" : y.name;
    chart->rows = across == up ? QStringList{""} : y.labels;
    chart->values = timeAxis();
    std::map<std::pair<int, int>, GridChart::Tile> tiles;
    for (std::size_t row = 0; row < findings.result.rows.size(); ++row) {
        const GridChart::Tile tile{findings.placeOf(row, x), across == up ? 0 : findings.placeOf(row, y),
                                   findings.timeOf(row), row};
        GridChart::Tile& known = tiles.try_emplace({tile.column, tile.row}, tile).first->second;
        if (tile.value && (!known.value || tile.value < known.value)) {
            known = tile;
        }
    }
    for (const auto& tile : tiles) {
        chart->tiles.push_back(tile.second);
    }
    return chart;
}

SharedChart configurationsChart(const Findings& findings) {
    if (!hasTimes(findings) || findings.dimensions.empty()) {
        return nullptr;
    }
    constexpr std::size_t mostAxes = 12;
    std::vector<std::size_t> shown = findings.byImportance();
    shown.resize(std::min(shown.size(), mostAxes));
    std::sort(shown.begin(), shown.end());
    auto chart = std::make_shared<ParallelChart>();
    chart->result = timeAxis(Tr::tr("time"));
    chart->chosen = findings.result.best;
    for (const std::size_t index : shown) {
        chart->dimensions.push_back({findings.dimensions[index].name, findings.dimensions[index].labels});
    }
    for (std::size_t row = 0; row < findings.result.rows.size(); ++row) {
        if (const auto time = findings.timeOf(row)) {
            ParallelChart::Line& line = chart->lines.emplace_back(ParallelChart::Line{{}, *time, row});
            line.labels.reserve(shown.size());
            for (const std::size_t index : shown) {
                line.labels.push_back(findings.placeOf(row, findings.dimensions[index]));
            }
        }
    }
    return chart;
}

SharedChart importanceChart(const Findings& findings) {
    auto chart = std::make_shared<BarChart>();
    for (const std::size_t index : findings.byImportance()) {
        const Findings::Dimension& dimension = findings.dimensions[index];
        chart->bars.push_back(
            {dimension.name, dimension.importance, QString("%1%").arg(100 * dimension.importance, 0, 'f', 0)});
    }
    return chart->bars.empty() || chart->bars.front().value <= 0 ? nullptr : chart;
}

SharedChart leadersChart(const Findings& findings) {
    if (!hasTimes(findings)) {
        return nullptr;
    }
    const TuningResult& result = findings.result;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < result.rows.size(); ++row) {
        if (findings.timeOf(row) && (!result.confirmed || result.rows[row].finalist)) {
            rows.push_back(row);
        }
    }
    constexpr std::size_t mostLeaders = 6;
    const auto end = rows.begin() + static_cast<std::ptrdiff_t>(std::min(rows.size(), mostLeaders));
    std::partial_sort(rows.begin(), end, rows.end(), [&](std::size_t a, std::size_t b) {
        return std::pair(findings.timeOf(a), a) < std::pair(findings.timeOf(b), b);
    });
    rows.erase(end, rows.end());
    if (const auto base = result.default_row;
        base && findings.timeOf(*base) && std::find(rows.begin(), rows.end(), *base) == rows.end()) {
        rows.push_back(*base);
    }
    auto chart = std::make_shared<BarChart>();
    for (const std::size_t row : rows) {
        const Timing& time = result.rows[row].time;
        const bool leads = row == result.best || result.rows[row].tied;
        chart->bars.push_back(
            {row == result.default_row ? Tr::tr("default")
                                       : (row == result.best ? Tr::tr("#%1 best")
                                          : leads            ? Tr::tr("#%1 tied")
                                                             : QString("#%1"))
                                             .arg(row + 1),
             time.median, timeText(time.median),
             leads                       ? Tone::good
             : row == result.default_row ? Tone::warning
                                         : Tone::accent,
             time.samples >= samples_for_interval ? std::optional(std::pair(time.low, time.high)) : std::nullopt, row});
    }
    return chart;
}

} // namespace lathe::ui
