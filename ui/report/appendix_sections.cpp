// What it takes to judge the figures and to get them again: the method, the machines and the source.
#include "../state/strings.hpp"
#include "sections.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/explanation.hpp>

#include <algorithm>
#include <set>

namespace lathe::ui {
namespace {

QString ruleText(const BenchmarkRule& rule) {
    return QString(
               "Samples were taken in %1, each on newly allocated tensors, for at least %2. The word after a count of "
               "samples says why they ended: their noise fell under %3 (quiet), it stopped changing (settled), %4 had "
               "passed (time), or there were %5 (samples).")
        .arg(toQt(format_count(rule.rounds, "round")), toQt(format_time(rule.least_ms)),
             toQt(format_share(rule.target_noise)), toQt(format_time(rule.most_ms)),
             toQt(format_count(rule.most_samples)));
}

QString joined(QStringList parts, const char* separator) {
    parts.removeDuplicates();
    return joinFilled(parts, separator);
}

Report::Table checksOf(const CaseList& list) {
    Report::Table table{
        "Inputs and checks",
        "An element passes when |output − reference| ≤ atol + rtol × |reference|. The loosest tolerances and the "
        "largest error of any case that passed are given. With a tensor's name, the seed decides its random values.",
        {{"Experiment"},
         {"Checked against"},
         {"Arithmetic"},
         {"Seed", true},
         {"rtol", true},
         {"atol", true},
         {"Largest error", true}}};
    for (const CaseGroup& experiment : list.experiments()) {
        QStringList references;
        QStringList precisions;
        QStringList seeds;
        Tolerance loosest;
        double largest = 0;
        for (const ReportCase* entry : experiment.cases) {
            if (!entry->measured->passed()) {
                continue;
            }
            precisions << toQt(entry->measured->precision);
            seeds << QString::number(entry->experiment().seed);
            for (const BenchmarkCheck& check : entry->measured->checks) {
                references << toQt(check.tensor) + " = " + toQt(check.against);
                loosest = {std::max(loosest.rtol, check.tolerance.rtol), std::max(loosest.atol, check.tolerance.atol)};
                largest = std::max(largest, check.max_error);
            }
        }
        const auto number = [&](double value) {
            return references.isEmpty() ? QString() : QString::number(value, 'g', 2);
        };
        if (!seeds.isEmpty()) {
            table.rows.push_back({{experiment.title},
                                  {references.isEmpty() ? "nothing" : joined(references, "; ")},
                                  {joined(precisions, "; ")},
                                  {joined(seeds, ", ")},
                                  {number(loosest.rtol)},
                                  {number(loosest.atol)},
                                  {number(largest)}});
        }
    }
    table.dropEmptyColumns();
    return table;
}

Report::Facts factsOf(const ReportCase& first, const CaseList& list) {
    const BenchmarkDevice& device = first.machine();
    const Hardware& hardware = device.hardware;
    Report::Facts facts{{{"Device", joined({toQt(hardware.name), toQt(hardware.architecture),
                                            toQt(format_count(hardware.compute_units, "compute unit")),
                                            toQt(format_bytes(hardware.memory_bytes))},
                                           ", ")},
                         {"Driver", toQt(hardware.driver)}}};
    QStringList libraries;
    for (const ReportCase& entry : list.cases()) {
        for (const Property& library : entry.measured->libraries) {
            libraries << (entry.device == first.device ? (toQt(library.name) + " " + toQt(library.value)).trimmed()
                                                       : "");
        }
    }
    facts.rows.emplace_back("Libraries", joined(libraries, ", "));
    if (device.peaks) {
        QStringList peaks;
        for (const auto& [peak, figure] : device.peaks->figures) {
            if (figure.value && (peak == Peak::memory || info_of(peak).unit == "FLOP/s")) {
                peaks << toQt(info_of(peak).key).replace('_', ' ') + " " + toQt(format_peak(peak, *figure.value));
            }
        }
        facts.rows.emplace_back("Measured peaks",
                                peaks.join(", ") + (device.peaks->crowded ? "; " + toQt(crowded_warning) : ""));
    }
    for (const Property& property : device.environment) {
        facts.rows.emplace_back(toQt(property.name), toQt(property.value));
    }
    std::erase_if(facts.rows, [](const auto& row) { return row.second.isEmpty(); });
    return facts;
}

} // namespace

void addMethod(Report& report, const Material& material, const CaseList& list) {
    QStringList points;
    const auto say = [&](const auto& applies, const QString& text) {
        if (std::any_of(list.cases().begin(), list.cases().end(), applies)) {
            points << text;
        }
    };
    say([](const ReportCase& entry) { return !entry.measured->cold.empty(); },
        "Cold: after a warm-up, one pass through the experiment's steps at a time. The caches are flushed before each, "
        "and the time to launch it is kept out.");
    say([](const ReportCase& entry) { return !entry.measured->batch.empty(); },
        "Batch: many passes back to back, with warm caches. A sample is a batch's time over its passes.");
    say([](const ReportCase& entry) { return !entry.measured->warm.empty() && entry.measured->cold.empty(); },
        "A plain run is timed one pass at a time, after a warm-up and with warm caches.");
    for (const ReportCase& entry : list.cases()) {
        if (!entry.measured->cold.empty() && (&entry == list.cases().data() || entry.result != (&entry - 1)->result)) {
            points << ruleText(entry.result->rule);
        }
    }
    say([](const ReportCase& entry) { return entry.time.samples > 0; },
        "A time is the median of the samples, none of which is discarded. Its 95% interval comes from their order, and "
        "so assumes no distribution. A case that failed has no time.");
    say([](const ReportCase& entry) { return entry.ranked() && entry.measured->flops + entry.measured->bytes > 0; },
        "Speed is the operations or bytes that the experiment declares, over that time.");
    say([](const ReportCase& entry) { return entry.bottleneck().has_value(); },
        "Limit is the measured peak of which a case reaches the larger share, with that share; or the launch, where an "
        "empty kernel takes half of its time.");
    for (const ReportCase& entry : list.cases()) {
        for (const Regime regime : {Regime::cold, Regime::batch}) {
            if (const std::string& note = entry.measured->measurement(regime).note; entry.ranked() && !note.empty()) {
                points << QString("%1 on %2, %3: %4.")
                              .arg(toQt(entry.experiment().name), entry.device, toQt(to_string(regime)), toQt(note));
            }
        }
    }
    if (std::any_of(material.sources.begin(), material.sources.end(),
                    [](const ReportSource& source) { return source.tuning != nullptr; })) {
        points << "A tuning's times are warm, and from fewer samples than a benchmark's. Configurations that failed "
                  "are counted, and not ranked.";
    }
    points.removeDuplicates();
    if (points.isEmpty()) {
        return;
    }
    report.blocks.emplace_back(Report::Heading{"Method"});
    report.blocks.emplace_back(Report::Bullets{points});
    if (Report::Table checks = checksOf(list); !checks.rows.empty()) {
        report.blocks.emplace_back(std::move(checks));
    }
}

void addEnvironment(Report& report, const CaseList& list) {
    const std::vector<const ReportCase*> devices = list.devices();
    if (devices.empty()) {
        return;
    }
    std::vector<Report::Facts> all;
    all.reserve(devices.size());
    for (const ReportCase* first : devices) {
        all.push_back(factsOf(*first, list));
    }
    // What holds for every device is said once.
    Report::Facts common = all.size() > 1 ? all.front() : Report::Facts();
    std::erase_if(common.rows, [&](const auto& row) {
        return row.first == "Device" || std::any_of(all.begin(), all.end(), [&](const Report::Facts& facts) {
                   return std::count(facts.rows.begin(), facts.rows.end(), row) == 0;
               });
    });
    report.blocks.emplace_back(Report::Heading{"Environment"});
    if (!common.rows.empty()) {
        report.blocks.emplace_back(common);
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
        std::erase_if(all[index].rows,
                      [&](const auto& row) { return std::count(common.rows.begin(), common.rows.end(), row) > 0; });
        report.blocks.emplace_back(Report::Heading{devices[index]->device, 2});
        report.blocks.emplace_back(std::move(all[index]));
    }
}

void addSource(Report& report, const Material& material) {
    std::set<std::pair<std::string, std::string>> shown;
    std::set<std::string> names;
    for (const ReportSource& source : material.sources) {
        const auto add = [&](const std::string& name, const std::string& code) {
            if (code.empty() || !shown.emplace(name, code).second) {
                return;
            }
            if (shown.size() == 1) {
                report.blocks.emplace_back(Report::Heading{"Source"});
            }
            report.blocks.emplace_back(
                Report::Listing{toQt(name), toQt(code), names.insert(name).second ? "" : "as in " + source.label});
        };
        for (std::size_t index = 0; source.benchmark && index < source.benchmark->experiments.size(); ++index) {
            const BenchmarkExperiment& experiment = source.benchmark->experiments[index];
            add(experiment.name + ".lathe.toml", experiment.text);
            for (const auto& [name, code] : experiment.sources) {
                add(name, code);
            }
        }
    }
}

} // namespace lathe::ui
