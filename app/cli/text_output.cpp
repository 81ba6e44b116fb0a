#include "text_output.hpp"

#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/explanation.hpp>

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <set>

namespace lathe::cli {
namespace {

std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

void print_diagnostics(const Run& run) {
    std::set<std::string> hints;
    for (const Diagnostic& diagnostic : run.diagnostics) {
        fmt::print(stderr, "{}\n", to_string(diagnostic));
        if (!diagnostic.missing_name.empty()) {
            hints.insert(
                fmt::format("if {0} is a define, supply it under [params], or to a bare file with --set {0}=VALUE",
                            diagnostic.missing_name));
        } else if (!diagnostic.missing_header.empty() && diagnostic.severity == Severity::error) {
            hints.insert(fmt::format(
                "put {} beside the source, or name its folder with -I, in the step's options or for a bare file",
                diagnostic.missing_header));
        }
    }
    for (const std::string& hint : hints) {
        fmt::print(stderr, "hint: {}\n", hint);
    }
}

void print_compilation(const Run& run) {
    for (const StepResult& step : run.steps) {
        for (const KernelInfo& kernel : step.all_kernels) {
            std::vector<std::string> uses;
            if (kernel.registers) {
                uses.push_back(format_count(*kernel.registers, "register"));
            }
            for (const auto& [bytes, what] :
                 {std::pair(kernel.spill_bytes, "spills"), std::pair(kernel.private_bytes, "private memory"),
                  std::pair(kernel.local_bytes, "local memory")}) {
                if (bytes) {
                    uses.push_back(fmt::format("{} of {}", format_bytes(*bytes), what));
                }
            }
            fmt::print("{}{}{}\n", to_string(kernel), uses.empty() ? "" : "\n  ", fmt::join(uses, ", "));
        }
        for (const Assembly& listing : step.assembly) {
            fmt::print("\n{} of {}:\n{}", listing.language, step.source, listing.text());
        }
    }
}

std::string limit_in_short(const Explanation& explanation) {
    const std::optional<Bottleneck>& found = explanation.bottleneck;
    return !found ? ""
                  : fmt::format("{} {}{}", found->cached ? "cache" : to_string(found->bound),
                                format_share(found->share), found->above_peak() ? " (above the peak)" : "");
}

void print_steps(const Run& run, const PeakStore& store) {
    std::vector<std::vector<std::string>> rows;
    for (const StepResult& step : run.steps) {
        std::string how = step.implementation.empty() ? step.source : step.implementation;
        for (const auto& [name, value] : step.knobs) {
            how += fmt::format(" {}={}", name, value);
        }
        how += step.items.empty() ? "" : fmt::format(", {} items", fmt::join(step.items, "×"));
        how += step.group_size.empty() ? "" : fmt::format(" in groups of {}", fmt::join(step.group_size, "×"));
        rows.push_back({"", step.name, step.device, step.time.samples > 0 ? format_time(step.time.median) : "", how});
        if (run.steps.size() > 1) {
            rows.back().push_back(limit_in_short(explain_step(run, rows.size() - 1, store)));
        }
    }
    print_table(rows);
    for (const StepResult& step : run.steps) {
        if (const StepOccupancy occupancy = occupancy_of(run, step); occupancy.launched) {
            fmt::print("{} has {}\n", step.name, occupancy.sentence);
        }
    }
}

void print_limit(const Explanation& explanation, const std::string& host) {
    if (std::string sentence = explanation.sentence; !sentence.empty()) {
        sentence.front() = static_cast<char>(sentence.front() - 'a' + 'A');
        const bool lacks_peaks = explanation.lack == Explanation::Lack::peaks;
        fmt::print("{}{}{}\n", sentence, lacks_peaks ? ": lathe devices --peaks" : "",
                   lacks_peaks && !host.empty() ? " --host " + host : "");
        if (lacks_peaks && !explanation.advice.empty()) {
            fmt::print(stderr, "lathe: {}\n", explanation.advice);
        }
    }
}

void print_counters(const Run& run) {
    std::map<std::string, std::vector<std::string>> missing; // The steps, by the reason.
    for (const StepResult& step : run.steps) {
        if (step.counters.empty()) {
            missing[why_no_counters(run, step)].push_back(step.name);
        }
        for (const KernelCounters& counters : step.counters) {
            fmt::print("\nCounters of {}{}\n", step.name, counters.kernel == step.name ? "" : ": " + counters.kernel);
            std::vector<std::vector<std::string>> rows;
            for (const CounterInfo& info : counter_table()) {
                const auto found = counters.values.find(std::string(info.key));
                rows.push_back(
                    {"", std::string(info.label),
                     found == counters.values.end() ? "not read" : format_counter(info.unit, found->second)});
            }
            print_table(rows);
        }
    }
    for (const auto& [reason, steps] : missing) {
        fmt::print("\nNo counters for {}: {}\n", fmt::join(steps, ", "), reason);
    }
}

} // namespace

void print_table(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        std::transform(row.begin(), row.end(), widths.begin(), widths.begin(),
                       [](const std::string& cell, std::size_t width) { return std::max(width, width_of(cell)); });
    }
    for (const auto& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            line += row[column] + std::string(widths[column] - width_of(row[column]) + 2, ' ');
        }
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

std::string printable(std::string text) {
    std::ranges::replace_if(
        text, [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
    return text;
}

void show_status(std::string_view text) {
    if (::isatty(STDERR_FILENO) != 0) {
        // A line that wraps could not be erased.
        fmt::print(stderr, "\r\033[K{:.78}", text);
    }
}

void show_progress(const Progress& progress) {
    show_status((progress.fraction < 0 ? "" : fmt::format("{:3.0f}% ", 100 * progress.fraction)) + progress.text);
}

void print_run(const Run& run, const std::optional<RunSummary>& baseline) {
    const bool ran = run.passed() || run.status == Status::wrong;
    if (!run.output.empty() && run.status != Status::compile_error && run.status != Status::compiled) {
        fmt::print(ran ? stdout : stderr, "{}{}", run.output, run.output.ends_with('\n') ? "" : "\n");
    }
    print_diagnostics(run);
    const std::string device = run.device ? fmt::format("{} ({})", run.device->name, run.device->id()) : "";
    if (run.status == Status::compiled) {
        fmt::print("Compiled for {}\n", device);
        print_compilation(run);
        return;
    }
    const Verdict verdict = verdict_of(run, baseline);
    if (!ran) {
        const bool said = std::any_of(run.diagnostics.begin(), run.diagnostics.end(),
                                      [](const auto& d) { return d.severity == Severity::error; });
        fmt::print(stderr, "{}{}{}\n", verdict.status, said ? "" : ": ", said ? "" : run.message);
        return;
    }
    std::vector<std::string> headline{verdict.status, verdict.time.empty() ? "" : verdict.time + " " + verdict.noise,
                                      verdict.throughput, verdict.change};
    std::erase(headline, "");
    const PeakStore store(peaks_directory());
    fmt::print("{}\n{}\n", fmt::join(headline, "   "), verdict.detail);
    print_limit(explain(run, store), run.device ? host_of(*run.device) : "");
    fmt::print("{}{}\n", run.number != 0 ? fmt::format("Run {} on ", run.number) : "On ", device);
    print_steps(run, store);
    if (run.profiling.counters) {
        print_counters(run);
    }
}

} // namespace lathe::cli
