// Benchmark results as charts, for the window and for reports. An item is a case's index in its result.
#pragma once

#include "../charts/figure.hpp"

namespace lathe {
struct BenchmarkResult;
} // namespace lathe

namespace lathe::ui {

class CaseList;
struct CaseGroup;

/// Speed against size, with a line for each device and variant. Its chart is null when the group has no axis.
[[nodiscard]] ChartFigure throughputFigure(const CaseGroup& group);
/// The group's standings as bars.
[[nodiscard]] ChartFigure standingsFigure(const CaseGroup& group);
/// For each experiment and type, the first of those, or else the second.
[[nodiscard]] std::vector<ChartFigure> throughputFigures(const BenchmarkResult& result);

[[nodiscard]] std::vector<ChartFigure> distributionFigures(const CaseList& list);
/// One for each device whose peaks are known.
[[nodiscard]] std::vector<ChartFigure> rooflineFigures(const CaseList& list);

} // namespace lathe::ui
