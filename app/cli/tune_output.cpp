#include "tune_output.hpp"

#include "json_output.hpp"
#include "text_output.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/bindings.hpp>
#include <lathe/tuning/importance.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>

namespace lathe::cli {
namespace {

Json count_of(double count) {
    return count < 0x1p63 ? Json(static_cast<std::uint64_t>(count)) : Json(count);
}

Json json_of(const TuningResult& result, const TuningRow& row) {
    Json params = Json::object();
    for (std::size_t index = 0; index < row.point.size(); ++index) {
        const expr::Value& value = result.parameters[index].values[row.point[index]];
        params[result.parameters[index].name] = value.is_bool()      ? Json(value.truth())
                                                : value.is_integer() ? Json(value.integer())
                                                : value.is_float()   ? Json(value.number())
                                                                     : Json(value.string());
    }
    const auto time = [&](double milliseconds) { return row.passed() ? Json(milliseconds) : Json(); };
    return {{"params", params},
            {"status", to_string(row.status)},
            {"time_ms", time(row.time.median)},
            {"low_ms", time(row.time.low)},
            {"high_ms", time(row.time.high)},
            {"samples", row.time.samples},
            {"message", row.message},
            {"resumed", row.resumed},
            {"cut_short", row.cut_short},
            {"finalist", row.finalist},
            {"tied", row.tied}};
}

double mean(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void print_as_json(const TuningResult& result, const std::optional<ReplayScore>& score) {
    const auto row_or_null = [&](const std::optional<std::size_t>& row) {
        return row ? json_of(result, result.rows[*row]) : Json();
    };
    Json object = {{"device", result.device},
                   {"device_name", result.device_name},
                   {"valid", count_of(result.size.valid)},
                   {"best", row_or_null(result.best)},
                   {"default", row_or_null(result.default_row)},
                   {"tie", std::ranges::any_of(result.rows, &TuningRow::tied)},
                   {"confirmed", result.confirmed},
                   {"stopped", result.stopped},
                   {"notes", result.notes},
                   {"importance", Json::object()}};
    const std::vector<double> shares = tuning::importance(result.parameters, result.observations());
    for (std::size_t index = 0; index < shares.size(); ++index) {
        object["importance"][result.parameters[index].name] = shares[index];
    }
    if (score) {
        object["fraction_of_optimum"] = mean(score->fractions);
        object["fractions"] = score->fractions;
        object["optimum_ms"] = score->optimum_ms;
    }
    Json& rows = object["results"] = Json::array();
    for (const TuningRow& row : result.rows) {
        rows.push_back(json_of(result, row));
    }
    print_object(object);
}

/// Rows that passed: the winner, the other finalists, then the rest, each by time.
void print_ranking(const TuningResult& result, std::size_t most) {
    std::vector<std::size_t> order(result.rows.size());
    std::iota(order.begin(), order.end(), 0);
    std::erase_if(order, [&](std::size_t row) { return !result.rows[row].passed(); });
    std::ranges::stable_sort(order, {}, [&](std::size_t row) {
        return std::tuple(row != result.best, !result.rows[row].tied, result.rows[row].cost());
    });
    std::vector<std::vector<std::string>> table(1);
    for (const tuning::Parameter& parameter : result.parameters) {
        if (parameter.values.size() > 1) {
            table[0].push_back(parameter.name);
        }
    }
    table[0].emplace_back("time");
    for (std::size_t place = 0; place < order.size(); ++place) {
        if (place >= most && order[place] != result.default_row) {
            continue;
        }
        const TuningRow& row = result.rows[order[place]];
        std::vector<std::string>& cells = table.emplace_back();
        for (std::size_t index = 0; index < row.point.size(); ++index) {
            if (const tuning::Parameter& parameter = result.parameters[index]; parameter.values.size() > 1) {
                cells.push_back(plain_text(parameter.values[row.point[index]]));
            }
        }
        std::vector<std::string> marks{order[place] == result.best ? "best" : "", row.tied ? "tied" : "",
                                       row.finalist && !row.tied && order[place] != result.best ? "finalist" : "",
                                       order[place] == result.default_row ? "default" : ""};
        std::erase(marks, "");
        cells.push_back(format_time(row.time.median));
        cells.push_back(format_noise(row.time));
        cells.push_back(fmt::format("{}", fmt::join(marks, ", ")));
    }
    if (!order.empty()) {
        fmt::print("\n");
        print_table(table);
    }
}

void print_failures(const TuningResult& result, std::size_t most_of_a_kind) {
    std::map<Status, std::vector<const TuningRow*>> failures;
    for (const TuningRow& row : result.rows) {
        if (!row.passed()) {
            failures[row.status].push_back(&row);
        }
    }
    for (const auto& [status, rows] : failures) {
        fmt::print("\n{}: {}\n", label(status), format_count(rows.size(), "configuration"));
        for (const TuningRow* row : std::span(rows).first(std::min(rows.size(), most_of_a_kind))) {
            fmt::print("  {}: {}\n", result.describe(row->point), row->message);
        }
    }
}

void print_importance(const TuningResult& result) {
    const std::vector<double> shares = tuning::importance(result.parameters, result.observations());
    std::multimap<double, std::string, std::greater<>> ranked;
    for (std::size_t index = 0; index < shares.size(); ++index) {
        if (shares[index] >= 0.01) {
            ranked.emplace(shares[index],
                           fmt::format("{} {:.0f}%", result.parameters[index].name, 100 * shares[index]));
        }
    }
    std::string line;
    for (const auto& entry : ranked) {
        line += (line.empty() ? "\nWhat matters most: " : ", ") + entry.second;
    }
    fmt::print("{}{}", ranked.size() > 1 ? line : "", ranked.size() > 1 ? "\n" : "");
}

} // namespace

void print_tuning(const TuningResult& result, const std::optional<ReplayScore>& score, bool json, bool all_rows) {
    if (json) {
        print_as_json(result, score);
        return;
    }
    const auto resumed = std::ranges::count_if(result.rows, &TuningRow::resumed);
    fmt::print("{}\n{} of {} configurations{}{}{}\n", summary_of(result), format_count(result.rows.size()),
               to_string(result.size), resumed > 0 ? fmt::format(" ({} from before)", format_count(resumed)) : "",
               result.device_name.empty() ? "" : " on " + result.device_name,
               result.device.empty() ? "" : " (" + result.device + ")");
    if (score) {
        fmt::print("That is {:.3f} of the optimum, {}", score->fractions.front(), format_time(score->optimum_ms));
        fmt::print("{}\n", score->fractions.size() == 1 ? ""
                                                        : fmt::format("; the mean of {} seeds is {:.3f}",
                                                                      score->fractions.size(), mean(score->fractions)));
    }
    print_ranking(result, all_rows ? SIZE_MAX : 10);
    print_failures(result, all_rows ? SIZE_MAX : 3);
    print_importance(result);
    for (const std::string& note : result.notes) {
        fmt::print("{}{}\n", &note == &result.notes.front() ? "\n" : "", note);
    }
}

void print_count(const tuning::SpaceSize& size, bool json) {
    if (json) {
        print_object({{"valid", count_of(size.valid)}, {"cartesian", count_of(size.cartesian)}, {"exact", size.exact}});
    } else {
        fmt::print("{} valid of {} configurations\n", to_string(size),
                   to_string(tuning::SpaceSize{0, size.cartesian, size.cartesian < 0x1p53}));
    }
}

void print_offers(const std::vector<OfferedParameter>& offers, bool json) {
    Json array = Json::array();
    std::vector<std::vector<std::string>> table;
    for (const OfferedParameter& offer : offers) {
        array.push_back({{"name", offer.name}, {"values", offer.values}, {"origin", offer.origin}});
        table.push_back({offer.name, fmt::format("[{}]", fmt::join(offer.values, ", ")), offer.origin});
    }
    if (json) {
        print_object({{"offers", array}});
    } else if (offers.empty()) {
        fmt::print("The kernel has no integer #define and no fixed group size that is not a parameter already\n");
    } else {
        print_table(table);
    }
}

} // namespace lathe::cli
