// The summary, and the comparison of results with each other.
#include "../benchmarks/comparison_look.hpp"
#include "../state/findings.hpp"
#include "../state/strings.hpp"
#include "sections.hpp"

#include <lathe/base/units.hpp>
#include <lathe/benchmark/stopping.hpp>
#include <lathe/experiment/explanation.hpp>

#include <algorithm>

namespace lathe::ui {
namespace {

QString counted(std::size_t count, std::string_view noun) {
    return toQt(format_count(count, noun));
}

QString tally(const CaseList& list) {
    std::vector<std::pair<QString, std::size_t>> outcomes;
    for (const ReportCase& entry : list.cases()) {
        const QString outcome = entry.outcome().toLower();
        const auto known =
            std::find_if(outcomes.begin(), outcomes.end(), [&](const auto& one) { return one.first == outcome; });
        ++(known == outcomes.end() ? outcomes.emplace_back(outcome, 0) : *known).second;
    }
    QStringList parts;
    for (const auto& [outcome, count] : outcomes) {
        parts << (outcomes.size() > 1 ? toQt(format_count(count)) + " " : count > 1 ? "all " : "") + outcome;
    }
    const auto devices = list.devices();
    return QString("%1 of %2 on %3: %4.")
        .arg(counted(list.cases().size(), "case"),
             list.experiments().size() == 1 ? list.experiments().front().title
                                            : counted(list.experiments().size(), "experiment"),
             devices.size() == 1 ? devices.front()->device : counted(devices.size(), "device"), parts.join(", "));
}

QStringList cautions(const CaseList& list) {
    QStringList sentences;
    const auto warn = [&](const QString& sentence, bool (*applies)(const ReportCase&)) {
        if (const auto count = std::count_if(list.cases().begin(), list.cases().end(), applies); count > 0) {
            sentences << sentence.arg(counted(count, "case"));
        }
    };
    warn("The benchmark was interrupted with %1 left.",
         [](const ReportCase& entry) { return entry.measured->state == CaseState::pending; });
    warn("Nothing checks the output of %1.", [](const ReportCase& entry) {
        return entry.measured->passed() && entry.measured->status == Status::unchecked;
    });
    warn("%1 ran on the emulator, whose times say nothing about a GPU's. They are in no chart and no ranking.",
         [](const ReportCase& entry) { return entry.measured->passed() && entry.emulated(); });
    warn("In %1, over a tenth of the samples were taken while the device was slowed or shared.",
         [](const ReportCase& entry) {
             const Measurement& measurement = entry.measured->headline();
             return entry.ranked() && measurement.throttled.size() * 10 > measurement.samples_ms.size();
         });
    warn("In %1, the median is uncertain by more than 5%.", [](const ReportCase& entry) {
        return entry.ranked() && (entry.time.noise() > 0.05 || entry.time.samples < samples_for_interval);
    });
    return sentences;
}

bool inBoth(const CaseComparison& pair) {
    return pair.old_case && pair.new_case;
}

/// Two results of one case each are matched whatever they are, but a report compares only like problems.
bool comparable(const BenchmarkResult& before, const BenchmarkResult& after) {
    return before.cases.size() != 1 || after.cases.size() != 1 ||
           (before.experiments[before.cases[0].experiment].name == after.experiments[after.cases[0].experiment].name &&
            before.cases[0].tensors == after.cases[0].tensors);
}

Report::Table::Cell verdictCell(const CaseComparison& pair) {
    return {verdictText(pair) + (pair.note.empty() ? "" : ": " + toQt(pair.note)),
            pair.verdict() == "same" ? Tone::text : toneOf(pair)};
}

/// Judged as a comparison is, so that the two never disagree.
QString leadOf(const ReportCase& best, const ReportCase& next, Metric metric) {
    const double work = metric == Metric::time ? 1 : valueOf(best, metric, 1) / valueOf(next, metric, 1);
    // The speedup in time at which their rates are equal is 1 / work.
    const Comparison gap =
        compare_measurements(next.measured->headline(), best.measured->headline(), 1 / work - 1,
                             std::max(least_drift(best.machine().hardware), least_drift(next.machine().hardware)));
    return gap.change == Change::faster ? toQt(format_number(work * gap.speedup)) + "×" : "unclear";
}

} // namespace

std::vector<CaseList::Labelled> resultsOf(const Material& material) {
    std::vector<CaseList::Labelled> results;
    for (const ReportSource& source : material.sources) {
        if (source.benchmark) {
            results.emplace_back(source.label, source.benchmark.get());
        }
    }
    return results;
}

std::vector<SourceComparison> comparisonsOf(const Material& material) {
    std::vector<SourceComparison> comparisons;
    for (const ReportSource& after : material.sources) {
        for (const ReportSource* before = material.sources.data(); after.benchmark && before != &after; ++before) {
            if (!before->benchmark || !comparable(*before->benchmark, *after.benchmark)) {
                continue;
            }
            ResultComparison outcome = compare_results(*before->benchmark, *after.benchmark, {material.threshold});
            std::erase_if(outcome.cases, std::not_fn(inBoth));
            if (!outcome.cases.empty()) {
                comparisons.push_back({before, &after, std::move(outcome)});
                break;
            }
        }
    }
    return comparisons;
}

QStringList headlines(const Material& material, const CaseList& list,
                      const std::vector<SourceComparison>& comparisons) {
    QStringList sentences;
    if (!list.cases().empty()) {
        sentences << tally(list);
    }
    for (const SourceComparison& comparison : comparisons) {
        const auto& pairs = comparison.outcome.cases;
        const bool single = pairs.size() == 1 && pairs.front().pairing == Pairing::timed;
        sentences << QString("%1 against %2: %3.")
                         .arg(comparison.after->label, comparison.before->label,
                              single ? toQt(pairs.front().verdict()) + ", with a change in time of " +
                                           toQt(pairs.front().change_text())
                                     : toQt(comparison.outcome.summary()));
    }
    for (const ReportSource& source : material.sources) {
        if (source.tuning) {
            sentences << "Tuning of " + toQt(source.tuning->result.title) + ": " +
                             toQt(summary_of(source.tuning->result)) + ".";
        }
    }
    return sentences + cautions(list);
}

void addFastest(Report& report, const CaseList& list) {
    Report::Table table{
        "The fastest case of each experiment",
        "At the largest size that most devices and variants reached.",
        {{"Experiment"}, {"Size"}, {"Fastest"}, {"Time", true}, {"Speed", true}, {"Limit", true}, {"Lead", true}}};
    bool leads = false;
    for (const CaseGroup& experiment : list.experiments()) {
        for (const CaseGroup& group : experiment.byType()) {
            const std::vector<const ReportCase*> standings = group.standings();
            const ReportCase& best = *standings.front();
            const double speed = valueOf(best, group.metric, best.time.median);
            const QString lead = standings.size() > 1 ? leadOf(best, *standings[1], group.metric) : QString();
            leads = leads || !lead.isEmpty();
            table.rows.push_back({{group.title},
                                  {group.sizeOf(best)},
                                  {group.seriesOf(best)},
                                  {textOf(best.time.median, Metric::time)},
                                  {group.metric == Metric::time ? "" : textOf(speed, group.metric)},
                                  {limitText(best)},
                                  {lead}});
        }
    }
    table.caption +=
        leads ? " Lead is over the next one, and unclear where noise or drift between runs could explain it." : "";
    table.dropEmptyColumns();
    if (!table.rows.empty() && list.cases().size() > 1) {
        report.blocks.emplace_back(std::move(table));
    }
}

void addComparisons(Report& report, const std::vector<SourceComparison>& comparisons) {
    if (comparisons.empty()) {
        return;
    }
    const bool one = comparisons.size() == 1;
    Report::Table table{
        one ? comparisons.front().after->label + " against " + comparisons.front().before->label
            : "Results against the first",
        "The change in time, with a 95% interval that allows for drift between runs. It is faster or slower when the "
        "whole interval lies beyond " +
            toQt(format_share(comparisons.front().outcome.options.threshold)) + ", and the same when it lies within.",
        {{"Results"}, {"Case"}, {"Device"}, {"Before", true}, {"After", true}, {"Change", true}, {"Verdict"}}};
    report.blocks.emplace_back(Report::Heading{"Comparison"});
    QStringList warnings;
    const auto timeText = [](const Timing& time) { return time.samples > 0 ? textOf(time.median, Metric::time) : "–"; };
    for (const SourceComparison& comparison : comparisons) {
        for (const std::string& warning : comparison.outcome.warnings) {
            warnings << toSentence(warning);
        }
        for (const CaseComparison& pair : comparison.outcome.cases) {
            table.rows.push_back({{one ? "" : comparison.before->label + " → " + comparison.after->label},
                                  {toQt(pair.name)},
                                  {toQt(pair.device)},
                                  {timeText(pair.old_time)},
                                  {timeText(pair.new_time)},
                                  {toQt(pair.change_text())},
                                  verdictCell(pair)});
        }
    }
    warnings.removeDuplicates();
    if (!warnings.isEmpty()) {
        report.blocks.emplace_back(Report::Paragraph{warnings.join('\n'), Tone::warning});
    }
    table.dropEmptyColumns();
    report.blocks.emplace_back(std::move(table));
}

} // namespace lathe::ui
