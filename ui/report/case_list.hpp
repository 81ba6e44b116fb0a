// The cases of several results in one list, named and grouped as a reader wants them. It refers to the results.
#pragma once

#include <lathe/benchmark/result.hpp>
#include <lathe/profiler/roofline.hpp>

#include <QStringList>

namespace lathe::ui {

struct ReportCase {
    const BenchmarkResult* result = nullptr;
    const BenchmarkCase* measured = nullptr;
    std::size_t index = 0; ///< In its result.
    QString origin;        ///< Its source's label, where another source has the same case.
    QString device;        ///< Short, and unlike any other device's: "H100 80GB HBM3 (CUDA)".
    NamedValues setting;   ///< What is swept; for plain runs, the values in which they differ.
    Timing time;           ///< No samples unless it passed.

    [[nodiscard]] const BenchmarkExperiment& experiment() const { return result->experiments[measured->experiment]; }
    [[nodiscard]] const BenchmarkDevice& machine() const { return result->devices[measured->device]; }
    [[nodiscard]] bool emulated() const { return measured->emulated || machine().emulated(); }
    /// Whether its time may stand beside others.
    [[nodiscard]] bool ranked() const { return time.samples > 0 && time.median > 0 && !emulated(); }
    /// "n=1024 T=f32", without the names in `except`.
    [[nodiscard]] QString settingText(const std::vector<std::string>& except = {}) const;
    /// "Correct", "Skipped".
    [[nodiscard]] QString outcome() const;
    /// The vendor's libraries or Lathe's kernels that ran its ops.
    [[nodiscard]] QString implementations() const;
    [[nodiscard]] Workload workload() const;
    /// Nothing without peaks or declared work.
    [[nodiscard]] std::optional<Bottleneck> bottleneck() const;
};

/// What says most about a set of cases' speed.
enum class Metric : std::uint8_t { flops, bytes, time };

/// Per second, or milliseconds for Metric::time.
[[nodiscard]] double valueOf(const ReportCase& entry, Metric metric, double milliseconds);
/// "4.20 TB/s", "0.210 ms".
[[nodiscard]] QString textOf(double value, Metric metric);

/// The cases of one experiment, or those of them that have one type.
struct CaseGroup {
    QString title;
    std::vector<const ReportCase*> cases;
    std::string axis; ///< Empty unless ranked cases have two values of it.
    std::string type; ///< Set when the experiment was divided by type.
    Metric metric = Metric::time;

    /// The ranked cases at the greatest size that has most of them, the fastest first.
    [[nodiscard]] std::vector<const ReportCase*> standings() const;
    /// Tells a case from the group's others at the same size; empty when there are none.
    [[nodiscard]] QString seriesOf(const ReportCase& entry) const;
    /// "n=1024", or nothing without an axis.
    [[nodiscard]] QString sizeOf(const ReportCase& entry) const;
    [[nodiscard]] std::vector<CaseGroup> byType() const;
};

class CaseList {
public:
    using Labelled = std::pair<QString, const BenchmarkResult*>;

    explicit CaseList(const std::vector<Labelled>& results);
    CaseList(const CaseList&) = delete;
    CaseList& operator=(const CaseList&) = delete;

    [[nodiscard]] const std::vector<ReportCase>& cases() const { return cases_; }
    [[nodiscard]] const std::vector<CaseGroup>& experiments() const { return experiments_; }
    /// A case on each device: one whose result says most about it.
    [[nodiscard]] std::vector<const ReportCase*> devices() const;

private:
    void nameDevices();
    void group();

    std::vector<ReportCase> cases_;
    std::vector<CaseGroup> experiments_;
};

} // namespace lathe::ui
