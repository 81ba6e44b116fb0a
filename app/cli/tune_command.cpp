// lathe tune: an experiment, a bare kernel or a T1 file on a device, or a recording with none.
#include "commands.hpp"
#include "interruption.hpp"
#include "queue_news.hpp"
#include "text_output.hpp"
#include "tune_output.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/suggestion.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/engine/fitting.hpp>
#include <lathe/engine/hosts.hpp>
#include <lathe/engine/tuner.hpp>
#include <lathe/experiment/tuning_files.hpp>
#include <lathe/formats/gzip_file.hpp>

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <cmath>

namespace lathe::cli {
namespace {

tuning::SearchOptions search_of(const TuneOptions& tune, tuning::SearchOptions search = {}) {
    search.strategy = tune.strategy.empty() ? search.strategy : tuning::parse_strategy(tune.strategy);
    search.budget = tune.budget > 0 ? tune.budget : search.budget;
    search.seed = tune.seed;
    return search;
}

void write_files(const TuneOptions& tune, const TuningResult& result) {
    using Writer = std::string (*)(const TuningResult&);
    const std::initializer_list<std::tuple<std::string, Writer, bool>> files{
        {tune.t4_file, to_t4, true},
        {tune.csv_file, to_csv, true},
        {tune.header_file, winner_as_header, false},
        {tune.flags_file, winner_as_flags, false},
        {tune.best_file, winner_as_json, false}};
    for (const auto& [path, writer, of_all_rows] : files) {
        if (!path.empty() && (of_all_rows || result.best)) {
            write_plain_or_gzipped(path, writer(result));
        }
    }
}

int exit_status(const TuningResult& result) {
    const auto has = [&](Status status) {
        return std::ranges::find(result.rows, status, &TuningRow::status) != result.rows.end();
    };
    const bool could_not_run = has(Status::compile_error) || has(Status::crashed) || has(Status::timeout);
    return result.best ? 0 : has(Status::wrong) ? 1 : has(Status::invalid) && !could_not_run ? 2 : 3;
}

int print_result(const Options& options, const TuningResult& result, const std::optional<ReplayScore>& score = {}) {
    print_tuning(result, score, options.json, options.verbose);
    return exit_status(result);
}

int report(const Options& options, const TuningResult& result, const std::optional<ReplayScore>& score = {}) {
    return write_and_print(
        options, [&] { write_files(options.tune, result); }, [&] { return print_result(options, result, score); });
}

/// Empty when there is no such file.
std::string text_on_disk(const std::filesystem::path& path) {
    std::error_code absent;
    return std::filesystem::exists(path, absent) ? std::string(read_file(path).text()) : std::string();
}

/// `before` is what the file held when the tuning began.
void apply_winner(const Project& project, const std::string& before, const Hardware& device, TuningResult& result) {
    const std::filesystem::path path = project.experiment_path();
    if (text_on_disk(path) != before) {
        throw Error(
            ErrorCategory::storage,
            fmt::format("{} was changed during the tuning, so the winner is not applied; tune again to apply it",
                        path.filename().string()));
    }
    write_file(path, {apply_configuration(project, result.parameters, result.rows[*result.best].point, device)});
    result.notes.push_back(fmt::format("The winner is now the default in {}.", path.filename().string()));
}

int show_recording(const Options& options) {
    const TuneOptions& tune = options.tune;
    const TuningResult recording = read_recording(options.subject);
    if (tune.count) {
        print_count(recording.size, options.json);
        return 0;
    }
    if (!tune.replay) {
        return report(options, recording);
    }
    const Replay replay(recording);
    ReplayScore score{{}, recording.best ? recording.rows[*recording.best].time.median : 0};
    std::optional<TuningResult> first;
    for (tuning::SearchOptions search = search_of(tune); score.fractions.size() < tune.repeat; ++search.seed) {
        TuningResult visited = replay.search(search);
        score.fractions.push_back(visited.best ? replay.fraction_of_optimum(visited.rows[*visited.best].cost()) : 0);
        if (!first) {
            first = std::move(visited);
        }
    }
    first->notes = recording.notes;
    return report(options, *first, score);
}

/// For what has to be asked before the tuning starts.
EngineOptions engine_for(const TuningRequest& request) {
    return {request.spread.slurm_jobs > 0 ? srun_command(request.spread) : std::vector<std::string>()};
}

Hardware hardware_for(const TuningRequest& request, const std::stop_token& stop) {
    const bool on_slurm = request.spread.slurm_jobs > 0;
    HardwareList list = on_slurm ? Engine(engine_for(request)).devices(telling_of_queue(stop))
                                 : ask_host(host_of(request.choices.device), {stop}).hardware;
    for (Hardware& hardware : list.devices) {
        set_host(hardware, host_of(request.choices.device));
    }
    std::vector<std::string> installed;
    std::ranges::transform(list.devices, std::back_inserter(installed), &Hardware::framework);
    std::ranges::transform(list.unavailable, std::back_inserter(installed), &Unavailable::framework);
    return choose_hardware(list, request.choices.device,
                           runnable_frameworks(request.project.parse(), request.project.bundle(false),
                                               request.choices.variant, installed));
}

/// A name that is about to be added is left for its offer to define.
Choices choices_for_fitting(Choices choices, const std::vector<std::string>& offers) {
    std::ranges::for_each(offers, [&](const std::string& name) { choices.values.erase(name); });
    return choices;
}

void add_offers(TuningRequest& request, const std::vector<std::string>& names, const std::stop_token& stop) {
    const std::vector<OfferedParameter> offers =
        offered_parameters(request.project, hardware_for(request, stop).framework, request.choices.variant);
    for (const std::string& name : names) {
        const auto offer = std::ranges::find(offers, name, &OfferedParameter::name);
        if (offer == offers.end()) {
            throw Error(ErrorCategory::input, fmt::format("the kernel offers no parameter '{}'{}", name,
                                                          suggestion_from_names(name, offers)));
        }
        request.project.text = add_parameter(request.project.text, *offer);
    }
}

void show_search(const TuningProgress& progress, const std::string& leader) {
    const long seconds = std::lround(progress.seconds_left);
    const std::string left =
        progress.seconds_left < 0 ? "" : fmt::format(", {}:{:02} left", seconds / 60, seconds % 60);
    show_status(progress.text + left + leader);
}

int tune_on_device(const Options& options, const TuningRequest& request, const std::stop_token& stop) {
    std::string leader;
    Hardware device;
    TuningControl control{.stop = stop,
                          .on_news =
                              [](const std::string& news) {
                                  show_status("");
                                  fmt::print(stderr, "{}\n", news);
                              },
                          .on_device = [&](const Hardware& found) { device = found; }};
    if (::isatty(STDERR_FILENO) != 0) {
        control.on_progress = [&](const TuningProgress& progress) { show_search(progress, leader); };
        control.on_result = [&](const TuningResult& now) {
            leader = now.best ? fmt::format("; best {:.3g} ms", now.rows[*now.best].time.median) : "";
        };
    }
    const std::string before = options.tune.apply ? text_on_disk(request.project.experiment_path()) : "";
    TuningResult result = tune(request, control);
    show_status("");
    if (result.stopped) {
        result.notes.emplace_back("Stopped before the final. The same command goes on from here.");
    }
    const auto write = [&] {
        write_files(options.tune, result);
        if (options.tune.apply && result.confirmed) {
            apply_winner(request.project, before, device, result);
        }
    };
    const int status = write_and_print(options, write, [&] { return print_result(options, result); });
    return result.stopped ? 128 + Interruption::signal() : status;
}

int tune_problem(const Options& options, TuningFileKind kind) {
    const TuneOptions& tune = options.tune;
    const tuning::SpaceLimits patient{.steps = std::uint64_t{1} << 29U};
    if (tune.count && kind == TuningFileKind::problem && options.values.empty()) {
        print_count(tuning::Space(read_t1_space(options.subject), patient).size(), options.json);
        return 0;
    }
    const T1Problem problem =
        kind == TuningFileKind::problem ? read_t1(options.subject) : T1Problem{open_project(options)};
    const bool own_budget = tune.budget > 0 || tune.seconds > 0;
    const std::vector<std::string> devices = selectors_of(options.device, {});
    TuningRequest request{.project = problem.project,
                          .choices = {devices.front(), options.variant, options.values},
                          .timeouts = {std::chrono::duration<double>(options.timeout_seconds),
                                       std::chrono::duration<double>(tune.compile_timeout_seconds)},
                          .search = search_of(tune, {problem.search.strategy, own_budget ? 0 : problem.search.budget}),
                          .budget_seconds = own_budget ? tune.seconds : problem.budget_seconds,
                          .store = data_directory(),
                          .fresh = tune.fresh,
                          .workers = tune.workers,
                          .spread = options.spread};
    request.spread.others.assign(devices.begin() + 1, devices.end());
    // Slurm's jobs have to be cancelled. Other workers end with this process.
    std::optional<Interruption> interruption;
    const std::stop_token stop = options.spread.slurm_jobs > 0 ? interruption.emplace().token() : std::stop_token();
    Project& project = request.project;
    if (tune.apply && (kind == TuningFileKind::problem ||
                       (project.is_bare() && std::filesystem::exists(project.experiment_path())))) {
        throw Error(ErrorCategory::input, "--apply edits an experiment, or writes a new one beside a bare kernel; use "
                                          "--header, --flags or --best for this file");
    }
    if (needs_fitting(project.parse(), request.choices) && (project.is_bare() || !tune.count)) {
        project = fitted_project(project, choices_for_fitting(request.choices, tune.offers), engine_for(request),
                                 telling_of_queue(stop));
    }
    if (!tune.offers.empty()) {
        add_offers(request, tune.offers, stop);
    }
    if (tune.list_offers) {
        print_offers(offered_parameters(project, hardware_for(request, stop).framework, options.variant), options.json);
        return 0;
    }
    if (tune.count) {
        for (const auto& value : without_parameters(request.choices, project.parse()).values) {
            const std::vector<Named<Formula>> sizes = project.parse().sizes;
            if (std::ranges::find(sizes, value.first, &Named<Formula>::name) == sizes.end()) {
                throw Error(ErrorCategory::input,
                            fmt::format("there is no size or parameter '{}' to set", value.first));
            }
        }
        const bool needs_device = project.text.find("device.") != std::string::npos;
        print_count(
            count_space(project, request.choices, needs_device ? hardware_for(request, stop) : Hardware{}, patient),
            options.json);
        return 0;
    }
    if (project.parse().params.empty()) {
        throw Error(ErrorCategory::input, fmt::format("{} has no parameters to tune; --offers lists those that its "
                                                      "kernel has, and --add takes one",
                                                      options.subject));
    }
    return tune_on_device(options, request, interruption ? stop : interruption.emplace().token());
}

} // namespace

int tune_command(const Options& options) {
    const TuningFileKind kind = tuning_file_kind(options.subject);
    if (options.tune.replay || kind == TuningFileKind::recording) {
        return show_recording(options);
    }
    try {
        return tune_problem(options, kind);
    } catch (const Error& error) {
        if (kind != TuningFileKind::problem) {
            throw;
        }
        // The experiment that a T1 file becomes is in no file, so a line of it would only mislead.
        const std::string_view text = error.what();
        const std::size_t place = text.find(experiment_suffix);
        const std::size_t cause = text.find(": ", place);
        if (cause == std::string_view::npos || text.starts_with(options.subject)) {
            throw;
        }
        throw Error(error.category(), options.subject + std::string(text.substr(cause)));
    }
}

} // namespace lathe::cli
