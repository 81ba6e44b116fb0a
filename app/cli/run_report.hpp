// Ends a command that made a run.
#pragma once

#include "commands.hpp"
#include "json_output.hpp"
#include "text_output.hpp"

#include <cstdio>

namespace lathe::cli {

/// A run names files relative to its experiment, and a terminal's user wants them relative to the current folder.
/// A bare kernel's experiment is no file at all, so what is wrong with it has no place.
[[nodiscard]] Run as_seen_from_here(Run run, const Options& options, const Project& project);

/// Prints the run in the form that was asked for, and returns its exit status.
inline int report(const Options& options, const Run& run, const std::optional<RunSummary>& baseline = {}) {
    if (options.json) {
        print_json(run, baseline);
    } else {
        print_run(run, baseline);
    }
    std::fflush(stdout); // The worker may yet take a moment to write its caches.
    return exit_status(run);
}

} // namespace lathe::cli
