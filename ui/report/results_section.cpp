// Each experiment's charts and table, and each tuning's.
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../tune/tuning_charts.hpp"
#include "benchmark_charts.hpp"
#include "sections.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/experiment.hpp>
#include <lathe/experiment/explanation.hpp>

#include <algorithm>

namespace lathe::ui {
namespace {

QString stopText(StopReason reason) {
    return reason == StopReason::none ? QString() : toQt(to_string(reason));
}

Report::Table tableOf(const CaseGroup& experiment) {
    const auto any = [&](const auto& holds) {
        return std::any_of(experiment.cases.begin(), experiment.cases.end(), holds);
    };
    const ReportCase& first = *experiment.cases.front();
    const bool variants = any([](const ReportCase* entry) { return entry->measured->variant != default_variant; });
    const bool devices = any([&](const ReportCase* entry) { return entry->device != first.device; });
    const bool failures = any([](const ReportCase* entry) { return entry->outcome() != "Correct"; });
    const bool cold = any([](const ReportCase* entry) { return !entry->measured->cold.empty(); });
    Report::Table table{experiment.title + (devices ? "" : " on " + first.device),
                        {},
                        {{"Result"},
                         {"Device"},
                         {"Variant"},
                         {"Ran as"},
                         {"Case"},
                         {"Outcome"},
                         {cold ? "Cold" : "Time", true},
                         {"±", true},
                         {"Batch", true},
                         {"Speed", true},
                         {"Limit", true},
                         {"Samples", true}}};
    bool slowed = false;
    bool warm = false;
    for (const ReportCase* entry : experiment.cases) {
        const BenchmarkCase& measured = *entry->measured;
        const bool timed = entry->time.samples > 0;
        const bool throttled = timed && !measured.headline().throttled.empty();
        const bool odd = timed && cold && measured.cold.empty();
        slowed = slowed || throttled;
        warm = warm || odd;
        const Tone tone = entry->emulated() ? Tone::muted : Tone::text;
        table.rows.push_back(
            {{entry->origin},
             {devices ? entry->device : ""},
             {variants ? toQt(measured.variant) : ""},
             {entry->implementations()},
             {entry->settingText()},
             {failures ? entry->outcome() : "",
              measured.state == CaseState::done ? toneOf(measured.status) : Tone::muted},
             {timed ? (odd ? "* " : "") + textOf(entry->time.median, Metric::time) : "", tone},
             {timed ? intervalText(entry->time) : "", entry->time.noise() > 0.05 ? Tone::warning : Tone::muted},
             {timed && !measured.batch.empty() ? textOf(measured.batch.timing().median, Metric::time) : "", tone},
             {entry->ranked() && experiment.metric != Metric::time
                  ? textOf(valueOf(*entry, experiment.metric, entry->time.median), experiment.metric)
                  : ""},
             {limitText(*entry)},
             {timed ? (toQt(format_count(entry->time.samples)) + (throttled ? "† " : " ") +
                       stopText(measured.headline().stop))
                          .trimmed()
                    : "",
              Tone::muted}});
    }
    table.caption = QString(failures ? "" : "Every output was checked and is correct. ") +
                    "Times are medians; ± is half the 95% interval." +
                    (warm ? " * A plain run, timed with warm caches." : "") +
                    (slowed ? " † Some were taken while the device was slowed or shared." : "");
    table.dropEmptyColumns();
    return table;
}

/// Each message once, with the first case that has it.
QStringList problemsOf(const CaseGroup& experiment) {
    std::vector<std::pair<const ReportCase*, std::size_t>> distinct;
    for (const ReportCase* entry : experiment.cases) {
        if (!entry->measured->passed() && !entry->measured->message.empty()) {
            const auto known = std::find_if(distinct.begin(), distinct.end(), [&](const auto& one) {
                return one.first->measured->message == entry->measured->message;
            });
            ++(known == distinct.end() ? distinct.emplace_back(entry, 0) : *known).second;
        }
    }
    QStringList sentences;
    for (const auto& [entry, count] : distinct) {
        sentences << QString("%1: %2 on %3%4. %5")
                         .arg(entry->outcome(), toQt(entry->result->name_of(*entry->measured)), entry->device,
                              count > 1 ? QString(", and %1 more").arg(count - 1) : "",
                              toSentence(entry->measured->message).simplified());
    }
    return sentences;
}

Report::Table leadersOf(const Findings& findings) {
    constexpr std::size_t mostLeaders = 10;
    const TuningResult& result = findings.result;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < result.rows.size(); ++row) {
        if (findings.timeOf(row)) {
            rows.push_back(row);
        }
    }
    // A finalist's time is from the final, which luck flatters less than the search.
    const auto rank = [&](std::size_t row) {
        return std::tuple(row != result.best, !result.rows[row].finalist, findings.timeOf(row), row);
    };
    std::sort(rows.begin(), rows.end(), [&](std::size_t a, std::size_t b) { return rank(a) < rank(b); });
    Report::Table table{"The leading configurations of " + toQt(result.title),
                        result.confirmed ? "Finalists were measured again, in turns with the default."
                                         : "Times from the search.",
                        {{"Configuration"}, {"Time", true}, {"±", true}, {"Against the default", true}, {"Note"}}};
    for (std::size_t place = 0; place < rows.size(); ++place) {
        if (const std::size_t row = rows[place]; place < mostLeaders || row == result.default_row) {
            const std::optional<double> speedup = findings.speedupOf(row);
            const Timing& time = result.rows[row].time;
            table.rows.push_back({{toQt(result.describe(result.rows[row].point))},
                                  {textOf(time.median, Metric::time)},
                                  {time.samples >= samples_for_interval ? intervalText(time) : "", Tone::muted},
                                  {speedup ? toQt(format_number(*speedup)) + "×" : ""},
                                  {findings.noteOn(row), row == result.best ? Tone::good : Tone::muted}});
        }
    }
    table.dropEmptyColumns();
    return table;
}

void addTuning(Report& report, const Findings& findings) {
    const TuningResult& result = findings.result;
    const QString title = toQt(result.title);
    report.blocks.emplace_back(
        Report::Heading{title + (result.device_name.empty() ? "" : " on " + toQt(result.device_name)), 2});
    QStringList sentences{QString("%1 measured%2%3.")
                              .arg(toQt(format_count(result.rows.size(), "configuration")),
                                   result.size.valid > static_cast<double>(result.rows.size())
                                       ? ", of " + toQt(to_string(result.size))
                                       : "",
                                   findings.failures > 0 ? QString("; %1 failed").arg(findings.failures) : "")};
    for (const std::string& note : result.notes) {
        sentences << toSentence(note);
    }
    report.blocks.emplace_back(Report::Paragraph{sentences.join(' ')});
    if (Report::Table table = leadersOf(findings); !table.rows.empty()) {
        report.blocks.emplace_back(std::move(table));
    }
    const auto add = [&](const QString& name, const QString& caption, const SharedChart& chart, int height) {
        if (chart) {
            report.blocks.emplace_back(ChartFigure{title + ": " + name, caption, chart, height});
        }
    };
    add("the search", "Each configuration's time, in the order of measuring.", progressChart(findings), 250);
    if (const std::vector<std::size_t> order = findings.byImportance(); order.size() > 1) {
        add("the two parameters that matter most",
            "The best time at each pair of values, whatever the other parameters.",
            landscapeChart(findings, order[0], order[1]), 270);
        add("what matters", "Each parameter's share of the variation in time that they explain.",
            importanceChart(findings), 28 + 20 * static_cast<int>(std::min<std::size_t>(order.size(), 16)));
    }
}

} // namespace

QString intervalText(const Timing& time) {
    return time.samples >= samples_for_interval ? toQt(format_share(time.noise())) : "–";
}

QString limitText(const ReportCase& entry) {
    const std::optional<Bottleneck> found = entry.bottleneck();
    if (!found) {
        return {};
    }
    return (found->bound == Bound::launch ? "" : toQt(format_share(found->share)) + " ") +
           toQt(to_string(found->bound));
}

void addResults(Report& report, const Material& material, const CaseList& list) {
    if (list.cases().empty() ||
        !(material.has(Section::throughput) || material.has(Section::devices) || material.has(Section::tables))) {
        return;
    }
    report.blocks.emplace_back(Report::Heading{"Results"});
    for (const CaseGroup& experiment : list.experiments()) {
        if (list.experiments().size() > 1) {
            report.blocks.emplace_back(Report::Heading{experiment.title, 2});
        }
        if (const std::string& description = experiment.cases.front()->experiment().description; !description.empty()) {
            report.blocks.emplace_back(Report::Paragraph{toQt(description).simplified()});
        }
        for (const CaseGroup& group : experiment.byType()) {
            if (material.has(Section::throughput) && !group.axis.empty()) {
                report.blocks.emplace_back(throughputFigure(group));
            }
            if (material.has(Section::devices) && group.standings().size() > 1) {
                report.blocks.emplace_back(standingsFigure(group));
            }
        }
        if (material.has(Section::tables)) {
            report.blocks.emplace_back(tableOf(experiment));
        }
        if (const QStringList problems = problemsOf(experiment); !problems.isEmpty()) {
            report.blocks.emplace_back(Report::Bullets{problems});
        }
    }
}

void addTunings(Report& report, const Material& material) {
    bool first = true;
    for (const ReportSource& source : material.sources) {
        if (source.tuning) {
            if (std::exchange(first, false)) {
                report.blocks.emplace_back(Report::Heading{"Tuning"});
            }
            addTuning(report, *source.tuning);
        }
    }
}

} // namespace lathe::ui
