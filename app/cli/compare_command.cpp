// lathe compare: two results or stored runs, case by case.
#include "json_output.hpp"
#include "syntax.hpp"
#include "text_output.hpp"

#include <lathe/base/markdown_text.hpp>
#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>
#include <lathe/benchmark/comparing.hpp>
#include <lathe/benchmark/store.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace lathe::cli {
namespace {

struct CompareArguments {
    std::string before;
    std::string after;
    std::string threshold = "5%";
    bool batch = false;
    bool markdown = false;
    bool strict = false;
};

/// "1%" or 0.01. A bare 1 or more could be meant either way.
double threshold_of(const std::string& text) {
    const bool percent = text.ends_with('%');
    const double number = parse_number<double>(text.substr(0, text.size() - (percent ? 1 : 0))).value_or(-1);
    if (!(number >= 0 && number < (percent ? 1e4 : 1))) {
        throw Error(
            ErrorCategory::input,
            fmt::format("--threshold takes a percentage such as 2% or a fraction such as 0.02, but got '{}'", text));
    }
    return percent ? number / 100 : number;
}

void print_json(const ResultComparison& found) {
    Json cases = Json::array();
    for (const CaseComparison& row : found.cases) {
        const Comparison& speedup = row.comparison;
        cases.push_back(
            {{"name", row.name},
             {"device", row.device},
             {"verdict", row.verdict()},
             {"regime", to_string(row.regime)},
             {"old_time_ms", json_of_time(row.old_time)},
             {"new_time_ms", json_of_time(row.new_time)},
             {"speedup", row.pairing == Pairing::timed
                             ? Json{{"value", speedup.speedup}, {"low", speedup.low}, {"high", speedup.high}}
                             : Json()},
             {"note", row.note}});
    }
    print_object({{"threshold", found.options.threshold},
                  {"regressed", found.regressed()},
                  {"summary", found.summary()},
                  {"warnings", found.warnings},
                  {"cases", std::move(cases)}});
}

std::vector<std::string> cells_of(const CaseComparison& row) {
    const auto time = [](const Timing& it) { return it.samples == 0 ? "" : format_time(it.median); };
    std::string verdict(row.verdict());
    std::ranges::replace(verdict, '_', ' ');
    return {row.name, row.device, time(row.old_time), time(row.new_time), row.change_text(), verdict, row.note};
}

std::string closing_line(const ResultComparison& found) {
    const bool warm = std::ranges::any_of(found.cases, [](const CaseComparison& row) {
        return row.pairing == Pairing::timed && row.regime == Regime::warm;
    });
    return fmt::format("{}, by {} times and a threshold of {:g}%.", found.summary(),
                       to_string(warm ? Regime::warm : found.options.regime), 100 * found.options.threshold);
}

void print_text(const ResultComparison& found) {
    std::vector<std::vector<std::string>> rows{
        {"CASE", "DEVICE", "OLD", "NEW", "CHANGE (95% INTERVAL)", "VERDICT", "NOTE"}};
    std::ranges::transform(found.cases, std::back_inserter(rows), cells_of);
    print_table(rows);
    fmt::print("\n");
    for (const std::string& warning : found.warnings) {
        fmt::print("Warning: {}.\n", warning);
    }
    fmt::print("{}\n", closing_line(found));
}

void print_markdown(const ResultComparison& found) {
    fmt::print("{}\n\n", closing_line(found));
    for (const std::string& warning : found.warnings) {
        fmt::print("> Warning: {}.\n\n", markdown_text(warning));
    }
    fmt::print("| Case | Device | Old | New | Change (95% interval) | Verdict | Note |\n"
               "| --- | --- | ---: | ---: | ---: | --- | --- |\n");
    for (const CaseComparison& row : found.cases) {
        const bool bad = row.verdict() == "slower" || row.pairing == Pairing::newly_wrong;
        std::vector<std::string> cells = cells_of(row);
        std::ranges::transform(cells, cells.begin(), [](const std::string& cell) { return markdown_text(cell); });
        fmt::print("| {} | {} | {} | {} | {} | {} | {} |\n", cells[0], cells[1], cells[2], cells[3], cells[4],
                   bad ? fmt::format("**{}**", cells[5]) : cells[5], cells[6]);
    }
}

int compare_command(const Options& options, const CompareArguments& own) {
    const CompareOptions wanted{threshold_of(own.threshold), own.batch ? Regime::batch : Regime::cold};
    const BenchmarkResult before = load_result(own.before);
    const ResultComparison found = compare_results(before, load_result(own.after), wanted);
    // A job that compares nothing must not pass.
    if (!found.regressed() && std::ranges::none_of(found.cases, [](const CaseComparison& row) {
            return row.pairing == Pairing::timed || row.pairing == Pairing::fixed;
        })) {
        const auto noted =
            std::ranges::find_if(found.cases, [](const CaseComparison& row) { return !row.note.empty(); });
        throw Error(ErrorCategory::input, fmt::format("{} and {} have no times to compare: {}", own.before, own.after,
                                                      noted != found.cases.end() ? noted->note : "no case is in both"));
    }
    if (options.json) {
        print_json(found);
    } else if (own.markdown) {
        print_markdown(found);
    } else {
        print_text(found);
    }
    const bool doubtful = found.count("unclear") + found.count("untimed") + found.count("removed") > 0;
    return found.regressed() || (own.strict && doubtful) ? 1 : 0;
}

} // namespace

Command declare_compare(Syntax& syntax) {
    const auto own = std::make_shared<CompareArguments>();
    syntax.argument("OLD", own->before, "A result, or a stored run as EXPERIMENT@NUMBER or EXPERIMENT@last");
    syntax.argument("NEW", own->after, "Another");
    syntax.option("--threshold", own->threshold, "SHARE", "The least change that counts, as 1% or 0.01; 5% by default");
    syntax.flag("--batch", own->batch, "Compare the times of batches instead of the cold ones");
    syntax.flag("--markdown", own->markdown, "Print a table for a pull request");
    syntax.flag("--strict", own->strict, "Also fail when a case is unclear, untimed or removed");
    return [own](const Options& options) { return compare_command(options, *own); };
}

} // namespace lathe::cli
