// Writes a tuning's rows, or its winner, for other programs.
#include "../bindings.hpp"
#include "../tuning_files.hpp"
#include "../type_names.hpp"
#include "json_file.hpp"

#include <lathe/base/csv_text.hpp>
#include <lathe/base/directories.hpp>

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

namespace lathe {
using namespace interchange;
namespace {

std::string dumped(const Json& json) {
    return json.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json configuration_of(const TuningResult& result, const TuningRow& row) {
    Json object = Json::object();
    for (std::size_t index = 0; index < result.parameters.size(); ++index) {
        object[result.parameters[index].name] = interchange::to_json(result.parameters[index].values[row.point[index]]);
    }
    return object;
}

std::string_view invalidity_of(Status status) {
    switch (status) {
    case Status::correct:
    case Status::unchecked:
        return "correct";
    case Status::wrong:
        return "correctness";
    case Status::compile_error:
        return "compile";
    case Status::timeout:
        return "timeout";
    case Status::invalid:
        return "constraints";
    default:
        return "runtime";
    }
}

const TuningRow& winner_of(const TuningResult& result) {
    if (!result.best) {
        refuse("there is no winner to export");
    }
    return result.rows.at(*result.best);
}

/// The winner's names and values, as a compiler gets them.
std::vector<std::pair<std::string, std::string>> defines_of(const TuningResult& result) {
    std::vector<std::pair<std::string, std::string>> defines;
    for (const tuning::Parameter& parameter : result.parameters) {
        const expr::Value& value = parameter.values[winner_of(result).point[defines.size()]];
        const std::string text = source_text(value);
        if (!expr::is_name(parameter.name) || text.find_first_of("\r\n") != std::string::npos || text.ends_with('\\')) {
            refuse(fmt::format("{} cannot be written as a #define", to_string(expr::Value(parameter.name))));
        }
        defines.emplace_back(parameter.name, text);
    }
    return defines;
}

} // namespace

std::string to_t4(const TuningResult& result) {
    Json results = Json::array();
    for (const TuningRow& row : result.rows) {
        Json entry = Json::object();
        if (row.finished_at != 0) {
            entry["timestamp"] =
                fmt::format("{:%Y-%m-%d %H:%M:%S}.{:03}+00:00",
                            fmt::gmtime(static_cast<std::time_t>(row.finished_at / 1000)), row.finished_at % 1000);
        }
        entry["configuration"] = configuration_of(result, row);
        // The schema has the first name, and the files in use have the second.
        entry["times"] = {{"compilation_time", row.compile_ms}, {"compilation", row.compile_ms}};
        entry["invalidity"] = invalidity_of(row.status);
        entry["correctness"] = row.passed() ? 1 : 0;
        entry["objectives"] = Json::array({"time"});
        entry["measurements"] = Json::array();
        if (row.passed()) {
            entry["times"]["runtimes"] = row.samples_ms;
            entry["measurements"].push_back({{"name", "time"}, {"value", row.time.median}, {"unit", "milliseconds"}});
        } else {
            entry["message"] = row.message;
        }
        results.push_back(std::move(entry));
    }
    return dumped({{"schema_version", "1.0.0"},
                   {"metadata",
                    {{"timeunit", "milliseconds"},
                     {"kernel_name", result.title},
                     {"device_name", result.device_name},
                     {"autotuner", fmt::format("Lathe {}", version())}}},
                   {"results", std::move(results)}});
}

std::string to_csv(const TuningResult& result) {
    std::string text;
    for (const tuning::Parameter& parameter : result.parameters) {
        text += csv_text(parameter.name) + ",";
    }
    text += "status,time_ms,low_ms,high_ms,samples,compile_ms,best,tied,message\n";
    for (std::size_t index = 0; index < result.rows.size(); ++index) {
        const TuningRow& row = result.rows[index];
        for (std::size_t parameter = 0; parameter < row.point.size(); ++parameter) {
            const expr::Value& value = result.parameters[parameter].values[row.point[parameter]];
            text += (value.is_string() ? csv_text(value.string()) : to_string(value)) + ",";
        }
        text += fmt::format("{},{},{},{:.3f},{:d},{:d},{}\n", to_string(row.status),
                            row.passed() ? fmt::format("{},{},{}", row.time.median, row.time.low, row.time.high) : ",,",
                            row.time.samples, row.compile_ms, result.best == index, row.tied, csv_text(row.message));
    }
    return text;
}

std::string winner_as_header(const TuningResult& result) {
    std::string about = fmt::format("{} on {}", result.title, result.device_name);
    std::ranges::replace_if(
        about, [](unsigned char c) { return c < ' '; }, ' ');
    std::string text =
        fmt::format("// Tuned by Lathe for {}: {:.4g} ms\n#pragma once\n\n", about, winner_of(result).time.median);
    for (const auto& [name, value] : defines_of(result)) {
        text += fmt::format("#define {} {}\n", name, value);
    }
    return text;
}

std::string winner_as_flags(const TuningResult& result) {
    static_cast<void>(winner_of(result));
    std::vector<std::string> flags;
    for (const auto& [name, value] : defines_of(result)) {
        const bool plain = std::ranges::all_of(value, [](unsigned char c) {
            return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-' || c == '+';
        });
        std::string quoted;
        for (const char c : value) {
            quoted += c == '\'' ? "'\\''" : std::string(1, c);
        }
        flags.push_back(fmt::format("-D{0}={1}{2}{1}", name, plain ? "" : "'", quoted));
    }
    return fmt::format("{}\n", fmt::join(flags, " "));
}

std::string winner_as_json(const TuningResult& result) {
    const TuningRow& winner = winner_of(result);
    return dumped({{"format", 1},
                   {"title", result.title},
                   {"device_name", result.device_name},
                   {"params", configuration_of(result, winner)},
                   {"time_ms", winner.time.median}});
}

} // namespace lathe
