#include "data_export.hpp"

#include "../state/findings.hpp"
#include "../state/strings.hpp"
#include "sections.hpp"

#include <lathe/base/csv_text.hpp>
#include <lathe/base/error.hpp>
#include <lathe/experiment/experiment.hpp>
#include <lathe/experiment/tuning_files.hpp>

#include <QDateTime>
#include <nlohmann/json.hpp>

namespace lathe::ui {
namespace {

using Json = nlohmann::ordered_json;

/// Every row has these, in this order. What does not apply is null.
constexpr std::array columns{"source",
                             "experiment",
                             "variant",
                             "case",
                             "type",
                             "device",
                             "device_name",
                             "implementation",
                             "status",
                             "regime",
                             "median_ms",
                             "low_ms",
                             "high_ms",
                             "samples",
                             "stop",
                             "throttled_samples",
                             "batch_ms",
                             "flops_per_second",
                             "bytes_per_second",
                             "precision",
                             "emulated",
                             "message"};

std::string dumped(const Json& json) {
    return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json rowOf(const ReportSource& source, const Timing& time, const Json& own) {
    Json row;
    for (const char* column : columns) {
        row[column] = nullptr;
    }
    row["source"] = source.label.toStdString();
    if (time.samples > 0) {
        row.update(
            {{"median_ms", time.median}, {"low_ms", time.low}, {"high_ms", time.high}, {"samples", time.samples}});
    }
    row.update(own);
    return row;
}

Json rateOf(const ReportCase& entry, Metric metric) {
    const double rate = entry.ranked() ? valueOf(entry, metric, entry.time.median) : 0;
    return rate > 0 ? Json(rate) : Json();
}

Json rowOf(const ReportSource& source, const ReportCase& entry) {
    const BenchmarkCase& measured = *entry.measured;
    Json row = rowOf(source, entry.time,
                     {{"experiment", entry.experiment().name},
                      {"variant", measured.variant},
                      {"case", entry.settingText().toStdString()},
                      {"type", measured.type},
                      {"device", entry.machine().hardware.id()},
                      {"device_name", entry.machine().hardware.name},
                      {"implementation", entry.implementations().toStdString()},
                      {"status", measured.outcome()},
                      {"flops_per_second", rateOf(entry, Metric::flops)},
                      {"bytes_per_second", rateOf(entry, Metric::bytes)},
                      {"precision", measured.precision},
                      {"emulated", entry.emulated()},
                      {"message", measured.message}});
    if (entry.time.samples > 0) {
        row["regime"] = measured.cold.empty() ? "warm" : "cold";
        row["stop"] = measured.headline().stop == StopReason::none ? Json() : Json(to_string(measured.headline().stop));
        row["throttled_samples"] = measured.headline().throttled.size();
        row["batch_ms"] = measured.batch.empty() ? Json() : Json(measured.batch.timing().median);
    }
    return row;
}

Json rowsOf(const Material& material, const CaseList& list) {
    Json rows = Json::array();
    auto entry = list.cases().begin();
    for (const ReportSource& source : material.sources) {
        if (source.benchmark) {
            for (const auto end = entry + std::ssize(source.benchmark->cases); entry != end; ++entry) {
                rows.push_back(rowOf(source, *entry));
            }
            continue;
        }
        const TuningResult& result = source.tuning->result;
        for (const TuningRow& row : result.rows) {
            rows.push_back(rowOf(source, row.passed() ? row.time : Timing(),
                                 {{"experiment", result.title},
                                  {"case", result.describe(row.point)},
                                  {"device", result.device},
                                  {"device_name", result.device_name},
                                  {"status", to_string(row.status)},
                                  {"regime", "tuning"},
                                  {"message", row.message}}));
        }
    }
    return rows;
}

/// "gemm/tiled/n:1024/cuda:0".
std::string googleName(const ReportCase& entry) {
    QStringList parts{QString::fromStdString(entry.experiment().name),
                      entry.measured->variant == default_variant ? ""
                                                                 : QString::fromStdString(entry.measured->variant)};
    for (const auto& [name, value] : entry.setting) {
        parts << QString::fromStdString(name) + ":" + QString::fromStdString(value);
    }
    parts << QString::fromStdString(entry.machine().hardware.id()) << entry.origin;
    return joinFilled(parts, "/").toStdString();
}

} // namespace

std::string dataAsCsv(const Material& material) {
    std::string text;
    for (const char* column : columns) {
        text.append(column).append(",");
    }
    text.back() = '\n';
    for (const Json& row : rowsOf(material, CaseList(resultsOf(material)))) {
        for (const Json& cell : row) {
            text.append(cell.is_string() ? csv_text(cell.get<std::string>())
                        : cell.is_null() ? ""
                                         : cell.dump())
                .append(",");
        }
        text.back() = '\n';
    }
    return text;
}

std::string dataAsJson(const Material& material) {
    const CaseList list(resultsOf(material));
    Json summary = Json::array();
    for (const QString& sentence : headlines(material, list, comparisonsOf(material))) {
        summary.push_back(sentence.toStdString());
    }
    Json sources = Json::array();
    for (const ReportSource& source : material.sources) {
        sources.push_back(
            {{"label", source.label.toStdString()},
             {source.benchmark ? "benchmark" : "tuning",
              Json::parse(source.benchmark ? encode_benchmark(*source.benchmark) : to_t4(source.tuning->result))}});
    }
    return dumped({{"format", 1},
                   {"title", material.titleInUse().toStdString()},
                   {"notes", material.notes.toStdString()},
                   {"summary", summary},
                   {"rows", rowsOf(material, list)},
                   {"sources", sources}});
}

std::string dataAsGoogleBenchmark(const Material& material) {
    const CaseList list(resultsOf(material));
    if (list.cases().empty()) {
        throw Error(ErrorCategory::input,
                    "Google Benchmark's layout holds benchmarks and runs, and there are none here");
    }
    Json benchmarks = Json::array();
    for (std::size_t family = 0; family < list.experiments().size(); ++family) {
        std::size_t instance = 0;
        for (const ReportCase* entry : list.experiments()[family].cases) {
            if (entry->measured->state != CaseState::done) {
                continue;
            }
            const std::string name = googleName(*entry);
            Json row{{"name", name},
                     {"family_index", family},
                     {"per_family_instance_index", instance++},
                     {"run_name", name},
                     {"run_type", "iteration"},
                     {"repetitions", 1},
                     {"repetition_index", 0},
                     {"threads", 1},
                     {"iterations", entry->time.samples},
                     {"real_time", 1e6 * entry->time.median},
                     {"cpu_time", 1e6 * entry->time.median},
                     {"time_unit", "ns"},
                     {"label", entry->device.toStdString()}};
            if (!entry->measured->passed()) {
                row.update({{"error_occurred", true}, {"error_message", entry->measured->message}});
            }
            for (const auto& [key, metric] :
                 {std::pair("bytes_per_second", Metric::bytes), std::pair("FLOPS", Metric::flops)}) {
                if (const Json rate = rateOf(*entry, metric); !rate.is_null()) {
                    row[key] = rate;
                }
            }
            benchmarks.push_back(std::move(row));
        }
    }
    const ReportCase& first = list.cases().front();
    const Json context{
        {"date", QDateTime::fromMSecsSinceEpoch(first.result->started_at, Qt::UTC).toString(Qt::ISODate).toStdString()},
        {"host_name", first.machine().host},
        {"executable", "lathe"},
        {"caches", Json::array()},
        {"library_build_type", "release"},
        {"json_schema_version", 1},
        {"lathe_version", first.result->version}};
    return dumped({{"context", context}, {"benchmarks", benchmarks}});
}

} // namespace lathe::ui
