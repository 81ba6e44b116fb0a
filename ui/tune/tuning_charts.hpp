// A tuning's findings as charts, whose items are its rows. Each is null where there is nothing to draw.
#pragma once

#include "../charts/chart.hpp"
#include "../state/findings.hpp"

namespace lathe::ui {

using SharedChart = std::shared_ptr<const Chart>;

/// Every time in the order of measuring, with the best so far.
[[nodiscard]] SharedChart progressChart(const Findings& findings);
/// The best time at each pair of values of two of Findings::dimensions. They may be one and the same.
[[nodiscard]] SharedChart landscapeChart(const Findings& findings, std::size_t across, std::size_t up);
[[nodiscard]] SharedChart configurationsChart(const Findings& findings);
[[nodiscard]] SharedChart importanceChart(const Findings& findings);
/// The finalists, or the fastest rows while there has been no final; and the default.
[[nodiscard]] SharedChart leadersChart(const Findings& findings);

} // namespace lathe::ui
