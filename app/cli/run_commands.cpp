// The commands that take an experiment or a bare kernel: compile and run.
#include "run_report.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/program_export.hpp>
#include <lathe/formats/gzip_file.hpp>
#include <lathe/formats/tensor_file.hpp>
#include <lathe/profiler/trace_file.hpp>

#include <fmt/core.h>

namespace lathe::cli {
namespace fs = std::filesystem;
namespace {

std::string with_chosen_sizes(const Run& run) {
    std::string text = run.experiment_text;
    for (const Named<Formula>& size : parse_experiment(run.experiment_text, "").sizes) {
        if (const auto chosen = run.choices.values.find(size.name); chosen != run.choices.values.end()) {
            text = set_value(text, {"sizes", size.name}, toml_formula(chosen->second));
        }
    }
    return text;
}

/// A store that cannot be used costs the history, and not the run.
std::optional<RunSummary> keep(Run& run) {
    try {
        RunStore store(data_directory());
        store.add(run);
        return store.baseline_for(run);
    } catch (const Error& error) {
        fmt::print(stderr, "lathe: this run is not kept: {}\n", error.what());
        return std::nullopt;
    }
}

void write_run_files(const Options& options, Engine& engine, Project project, const Run& run) {
    for (const TensorResult& tensor : options.save_directory.empty() ? std::vector<TensorResult>{} : run.tensors) {
        write_tensor(fs::path(options.save_directory) / (tensor.name + ".npy"), engine.fetch(tensor.value));
    }
    if (!options.trace_file.empty() && !run.trace.events.empty()) {
        write_plain_or_gzipped(options.trace_file, to_chrome_trace(run.trace));
    }
    if (!options.export_directory.empty() && !run.tensors.empty()) {
        project.text = run.experiment_text;
        export_program(project, run, options.export_directory);
    }
}

} // namespace

Run as_seen_from_here(Run run, const Options& options, const Project& project) {
    const std::string made_up = project.is_bare() ? project.experiment_path().filename().string() : "";
    for (Diagnostic& diagnostic : run.diagnostics) {
        const bool first_error =
            run.message.starts_with(diagnostic.file + ":") && diagnostic.severity == Severity::error;
        const std::size_t old_length = diagnostic.file.size();
        if (!made_up.empty() && diagnostic.file == made_up) {
            diagnostic = {options.subject, 0, 0, diagnostic.severity, diagnostic.message};
            run.message = first_error ? options.subject + ": " + diagnostic.message : run.message;
        } else if (run.sources.contains(diagnostic.file) || diagnostic.file == project.path.filename()) {
            diagnostic.file = (fs::path(options.subject).parent_path() / diagnostic.file).lexically_normal().string();
            run.message = first_error ? diagnostic.file + run.message.substr(old_length) : run.message;
        }
    }
    return run;
}

Project open_project(const Options& options) {
    Project project = Project::open(options.subject);
    std::vector<std::string> flags;
    for (const std::string& define : options.defines) {
        flags.push_back(toml_string("-D" + define));
    }
    for (const std::string& directory : options.include_directories) {
        flags.push_back(toml_string("-I" + fs::absolute(directory).lexically_proximate(project.directory()).string()));
    }
    if (!project.is_bare() && (!flags.empty() || !options.kernel.empty())) {
        throw Error(
            ErrorCategory::input,
            "--kernel, -D and -I are for a bare kernel file; an experiment has 'kernel' and 'options' in its steps");
    }
    if (!flags.empty()) {
        project.text = set_value(project.text, {"step", std::size_t{0}, "options"}, toml_array(flags));
    }
    if (!options.kernel.empty()) {
        project.text = set_value(project.text, {"step", std::size_t{0}, "kernel"}, toml_string(options.kernel));
    }
    return project;
}

int compile_command(const Options& options) {
    const Project project = open_project(options);
    Engine engine;
    const Run run = engine.compile({project, options.choices(), {}, options.architecture, true});
    return report(options, as_seen_from_here(run, options, project));
}

int run_command(const Options& options) {
    const Project project = open_project(options);
    Engine engine;
    Run run = engine.run({.project = project,
                          .choices = options.choices(),
                          .timeouts = options.timeouts(),
                          .profiling = {.timeline = !options.trace_file.empty(), .counters = options.counters}});
    const auto baseline = run.status == Status::invalid ? std::nullopt : keep(run);
    const int status = write_and_print(
        options, [&] { write_run_files(options, engine, project, run); },
        [&] { return report(options, as_seen_from_here(run, options, project), baseline); });
    if (project.is_bare() && !options.json && !run.steps.empty() && run.steps.front().kernel) {
        fmt::print("\nThe arguments were guessed. To change them, save this as {} and run that:\n\n{}",
                   project.experiment_path().filename().string(), with_chosen_sizes(run));
    }
    return status;
}

} // namespace lathe::cli
