// lathe bench: a suite, an experiment's sweep, or an earlier result's cases again.
#include "interruption.hpp"
#include "json_output.hpp"
#include "queue_news.hpp"
#include "syntax.hpp"
#include "text_output.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/units.hpp>
#include <lathe/benchmark/plan.hpp>
#include <lathe/benchmark/result_file.hpp>
#include <lathe/benchmark/store.hpp>
#include <lathe/benchmark/wording.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/engine/benchmarking.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace lathe::cli {
namespace fs = std::filesystem;
namespace {

struct BenchOptions {
    std::vector<std::string> devices;
    std::vector<std::string> variants;
    std::string out;
    bool resume = false;
    bool list = false;
    double seconds = 0;
};

[[noreturn]] void refuse(const std::string& cause) {
    throw Error(ErrorCategory::input, cause);
}

bool exists(const std::string& path) {
    std::error_code absent;
    return fs::exists(path, absent);
}

/// Each value may hold several, with commas.
std::vector<std::string> split(const std::vector<std::string>& values) {
    std::vector<std::string> parts;
    for (const std::string& value : values) {
        std::istringstream stream(value);
        for (std::string part; std::getline(stream, part, ',');) {
            parts.push_back(part);
        }
    }
    return parts;
}

bool is_result(const std::string& subject) {
    return fs::path(subject).extension() == ".json";
}

/// With --host and no device, that host alone.
std::vector<std::string> selectors_in(const Options& options, const BenchOptions& own) {
    if (own.devices.empty() && options.host.empty()) {
        return {};
    }
    std::vector<std::string> selectors = selectors_of(fmt::format("{}", fmt::join(own.devices, ",")), options.host);
    const auto is_remote = [](const std::string& selector) { return !host_of(selector).empty(); };
    if (options.spread.slurm_jobs > 0 && std::ranges::any_of(selectors, is_remote)) {
        refuse("--slurm starts its jobs from this machine, so its devices take no host");
    }
    return selectors;
}

/// The name of a built-in suite goes before a folder of that name, which ./NAME reaches.
Sweep sweep_of(const Options& options, const BenchOptions& own) {
    Sweep sweep{.devices = selectors_in(options, own), .variants = split(own.variants), .values = options.values};
    const std::vector<BenchmarkSuite> suites = built_in_suites();
    const auto suite = std::ranges::find(suites, options.subject, &BenchmarkSuite::name);
    if (std::error_code absent; suite != suites.end() || fs::is_directory(options.subject, absent)) {
        const fs::path folder = suite != suites.end() ? suite->folder : fs::canonical(options.subject);
        sweep.title = folder.filename();
        sweep.projects = open_suite(folder);
    } else if (!exists(options.subject) && options.subject.find_first_of("./") == std::string::npos) {
        refuse(fmt::format("'{}' is neither a suite nor a file{}", options.subject,
                           suggestion_from_names(options.subject, suites)));
    } else {
        sweep.projects = {open_project(options)};
    }
    return sweep;
}

BenchmarkResult plan_of(const Options& options, const BenchOptions& own, CaseMeasurer& measurer,
                        const Control& control) {
    if (is_result(options.subject)) {
        if (!own.variants.empty() || !options.values.empty()) {
            refuse("a result's cases are measured as they are, so leave out --variant and --set");
        }
        const BenchmarkResult earlier = read_benchmark(options.subject);
        const std::vector<std::string> selectors = selectors_in(options, own);
        return plan_again(earlier, measurer.devices(control, selectors), selectors);
    }
    Sweep sweep = sweep_of(options, own);
    const std::string first = sweep.devices.empty() ? "" : sweep.devices.front();
    Choices choices{without_host(first) == "all" ? on_host(host_of(first), "") : first};
    if (sweep.projects.size() == 1) {
        choices.values = sweep.values;
    }
    for (Project& project : sweep.projects) {
        project = measurer.fitted(project, choices, control);
    }
    return plan_benchmark(sweep, measurer.devices(control, sweep.devices));
}

fs::path target_of(const Options& options, const BenchOptions& own) {
    if (own.resume && own.out.empty()) {
        if (!is_result(options.subject)) {
            refuse("--resume needs the result to go on with: give it as --out, or in place of the suite");
        }
        return options.subject;
    }
    if (std::error_code absent; !own.resume && fs::equivalent(own.out, options.subject, absent)) {
        refuse(fmt::format("--out would replace {}; name another file", options.subject));
    }
    if (!own.out.empty() && !is_result(own.out)) {
        refuse(fmt::format("a result is JSON, so {} must end in .json; 'lathe report' writes other formats", own.out));
    }
    return own.out;
}

void print_cases(const BenchmarkResult& result) {
    std::vector<std::vector<std::string>> rows{
        {"CASE", "DEVICE", "STATUS", "COLD", "NOISE", "BATCH", "THROUGHPUT", "SAMPLES"}};
    std::string notes;
    for (const BenchmarkCase& measured : result.cases) {
        const CaseWords words = words_for(measured);
        const std::string device = result.devices[measured.device].hardware.id();
        rows.push_back({result.name_of(measured), device, words.status, words.cold, words.noise, words.batch,
                        words.rate, words.sampling});
        if (!words.note.empty()) {
            notes += fmt::format("{} on {}: {}\n", result.name_of(measured), device, words.note);
        }
    }
    print_table(rows);
    fmt::print("\n{}{}", notes, notes.empty() ? "" : "\n");
    for (const BenchmarkDevice& device : result.devices) {
        fmt::print("{} is {}, with {}.\n", device.hardware.id(), device.hardware.name, device.hardware.driver);
    }
}

void print_result(const Options& options, const BenchmarkResult& result) {
    if (options.json) {
        fmt::print("{}", encode_benchmark(result));
    } else {
        print_cases(result);
        fmt::print("{}: {}.\n", format_count(result.cases.size(), "case"), tally(result));
    }
    std::fflush(stdout);
}

/// A wrong result goes before bad input, and that before what could not run.
int status_of(const BenchmarkResult& result) {
    const auto any = [&](std::string_view outcome) {
        return std::ranges::count(result.cases, outcome, &BenchmarkCase::outcome) > 0;
    };
    if (any("wrong") || any("invalid")) {
        return any("wrong") ? 1 : 2;
    }
    const bool failed = any("compile_error") || any("crashed") || any("timeout");
    return failed || std::ranges::none_of(result.cases, &BenchmarkCase::passed) ? 3 : 0;
}

int bench_command(const Options& options, const BenchOptions& own) {
    if (!(own.seconds >= 0 && own.seconds <= 3600)) {
        refuse("--time must be a number of seconds, up to 3600");
    }
    fs::path target = target_of(options, own);
    const Interruption interruption;
    const Control planning = telling_of_queue(interruption.token());
    CaseMeasurer measurer({}, options.timeouts(), options.spread);
    BenchmarkResult result;
    try {
        result = plan_of(options, own, measurer, planning);
    } catch (const Error&) {
        if (!interruption.token().stop_requested()) {
            throw;
        }
        return 128 + Interruption::signal();
    }
    if (own.seconds > 0) {
        result.rule.most_ms = 1e3 * own.seconds;
        result.rule.least_ms = result.rule.most_ms * BenchmarkRule().least_ms / BenchmarkRule().most_ms;
    }
    const std::string earlier = exists(target) || !is_result(options.subject) ? target.string() : options.subject;
    if (own.resume && exists(earlier)) {
        const BenchmarkResult finished = read_benchmark(earlier);
        try {
            resume(result, finished);
        } catch (const Error& error) {
            throw error.within(earlier);
        }
    }
    if (own.list) {
        print_result(options, result);
        return 0;
    }

    measurer.describe_devices(result, planning);
    // An older file stays until there is something to put in its place.
    const bool replaces = exists(target) && !own.resume;
    target = target.empty() ? new_benchmark_path(result.title) : target;
    ResultFile file(target, result);
    std::optional<std::size_t> pending_in_file;
    if (!replaces) {
        file.save();
        pending_in_file = result.pending();
    }
    const auto tell = [](const Progress& news) { fmt::print(stderr, "{}\n", news.text); };
    try {
        measurer.measure_all(result, {interruption.token(), tell}, [&](std::size_t index) {
            file.save(index);
            pending_in_file = result.pending();
            const BenchmarkCase& measured = result.cases[index];
            const CaseWords words = words_for(measured);
            const std::string left = time_left(result);
            if (!options.json) {
                fmt::print(stderr, "[{}/{}] {} on {}: {}{}{}{}\n", result.cases.size() - result.pending(),
                           result.cases.size(), result.name_of(measured), result.devices[measured.device].hardware.id(),
                           words.status, words.cold.empty() ? "" : ", ", words.cold,
                           left.empty() ? "" : fmt::format(" ({})", left));
            }
        });
    } catch (const Error& error) {
        if (!pending_in_file) {
            throw;
        }
        throw error.within(fmt::format("stopped with {} to go, which --resume adds to {}",
                                       format_count(*pending_in_file, "case"), target.string()));
    }
    print_result(options, result);
    if (result.pending() == result.cases.size()) {
        fmt::print(stderr, "Stopped before any case was finished.\n");
    } else if (result.pending() > 0) {
        fmt::print(stderr, "Stopped. To go on: lathe bench {} --resume{}\n", target.string(),
                   options.host.empty() && options.spread.empty()
                       ? ""
                       : ", with the same options for other machines and devices");
    } else if (!options.json) {
        fmt::print("The result is in {}\n", target.string());
    }
    return result.pending() > 0 ? 128 + Interruption::signal() : status_of(result);
}

} // namespace

Command declare_bench(Syntax& syntax) {
    const auto own = std::make_shared<BenchOptions>();
    syntax.subject(
        "SUITE",
        "quick, blas, nn, memory, a folder of experiments, an experiment, a kernel, or a result to measure again");
    syntax.option("--out", own->out, "RESULT.json", "Where to write the result; by default among the window's");
    syntax.repeatable("--device", own->devices, "D[,D...]", "Devices to compare, or 'all'; by default the best one");
    syntax.repeatable("--variant", own->variants, "NAME[,NAME...]", "Only these variants");
    syntax.assignments("A size or a parameter; a list such as [256,512] sweeps it");
    syntax.kernel("Which kernel of a bare file");
    syntax.flag("--resume", own->resume, "Keep the cases that the result has finished, and measure the rest");
    syntax.flag("--list", own->list, "Only list the cases");
    syntax.option("--time", own->seconds, "SECONDS", "The most for a case's cold samples; 2 by default");
    syntax.timeout();
    syntax.host();
    syntax.spread();
    return [own](const Options& options) { return bench_command(options, *own); };
}

} // namespace lathe::cli
