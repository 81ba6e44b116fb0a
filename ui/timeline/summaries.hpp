// The tables and charts under a timeline, as plain values.
#pragma once

#include "../charts/chart.hpp"
#include "../look/table_model.hpp"

#include <lathe/profiler/timeline_totals.hpp>

#include <memory>

namespace lathe::ui {

struct Histogram;

/// An event's facts. A row that names another event leads to it.
struct EventFacts {
    std::vector<TableRow> rows;
    std::vector<EventId> links;
};

[[nodiscard]] EventFacts factsOf(const Timeline& timeline, EventId event);

/// A row for each of the longest kinds, in the order of `totals`.
[[nodiscard]] std::vector<TableRow> totalRows(const Timeline& timeline, const Totals& totals);
[[nodiscard]] std::vector<TableColumn> totalColumns();

[[nodiscard]] bool hasDeviceWork(const Timeline& timeline);
/// Indices into `totals.kinds`: those of kernels or, where no device's work was recorded, of the host's ops and
/// launches.
[[nodiscard]] std::vector<std::size_t> kernelsOf(const Timeline& timeline, const Totals& totals);
/// Null with no kernels. Its items are indices into `totals.kinds`.
[[nodiscard]] std::shared_ptr<const Chart> kernelChart(const Timeline& timeline, const Totals& totals);
/// Null when no device was busy. Its items are indices into `totals.devices`.
[[nodiscard]] std::shared_ptr<const Chart> balanceChart(const Timeline& timeline, const Totals& totals);
[[nodiscard]] QString describeBalance(const Totals& totals, std::size_t device);
/// Of durations in nanoseconds; null with none. It takes no colour from the theme, so any thread may call it.
[[nodiscard]] std::shared_ptr<Histogram> distributionChart(std::vector<double> durations);

} // namespace lathe::ui
