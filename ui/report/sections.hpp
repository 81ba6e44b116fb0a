// The parts of a report. Each adds its heading and blocks, or nothing when it has nothing to say.
#pragma once

#include "case_list.hpp"
#include "material.hpp"
#include "report.hpp"

#include <lathe/benchmark/comparing.hpp>

namespace lathe::ui {

/// A source's cases against those of the first earlier source that has some of them.
struct SourceComparison {
    const ReportSource* before = nullptr;
    const ReportSource* after = nullptr;
    ResultComparison outcome; ///< Without the cases that only one of them has.
};

[[nodiscard]] std::vector<CaseList::Labelled> resultsOf(const Material& material);
[[nodiscard]] std::vector<SourceComparison> comparisonsOf(const Material& material);

/// What a reader must know first: the outcome, and whatever limits the trust in it.
[[nodiscard]] QStringList headlines(const Material& material, const CaseList& list,
                                    const std::vector<SourceComparison>& comparisons);
void addFastest(Report& report, const CaseList& list);
void addComparisons(Report& report, const std::vector<SourceComparison>& comparisons);
void addResults(Report& report, const Material& material, const CaseList& list);
void addTunings(Report& report, const Material& material);
void addSource(Report& report, const Material& material);
void addMethod(Report& report, const Material& material, const CaseList& list);
void addEnvironment(Report& report, const CaseList& list);

/// "1.2%", or a dash when there are too few samples for an interval.
[[nodiscard]] QString intervalText(const Timing& time);
/// "74% memory", "launch"; empty when it is unknown.
[[nodiscard]] QString limitText(const ReportCase& entry);

} // namespace lathe::ui
