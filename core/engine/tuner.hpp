// Tunes an experiment on a device, through workers of its own.
#pragma once

#include "engine.hpp"
#include "spread.hpp"

#include <lathe/experiment/tuning_result.hpp>

namespace lathe {

struct TuningRequest {
    Project project;
    Choices choices; ///< A parameter among the values is held at that value, or takes those of a list.
    Timeouts timeouts;
    tuning::SearchOptions search; ///< Stored rows count towards its budget.
    double budget_seconds = 0;    ///< No new configuration starts after this. Given alone, it is the only budget.
    /// The folder of the store, such as data_directory(). Empty to keep nothing and resume nothing.
    std::filesystem::path store;
    bool fresh = false;      ///< Forgets this problem's stored rows first.
    std::size_t workers = 0; ///< How many compile at once. 0 follows the cores and the memory.
    EngineOptions engine;
    Spread spread; ///< The rows are stored as the chosen device's, since the others are like it.
};

struct TuningProgress {
    enum class Stage : std::uint8_t { starting, searching, final };
    Stage stage = Stage::starting;
    std::string text;         ///< "12 of 48 configurations".
    std::size_t done = 0;     ///< Rows, stored ones included.
    std::size_t planned = 0;  ///< 0 when only time limits the search.
    double fraction = -1;     ///< Negative when unknown.
    double seconds_left = -1; ///< An estimate; negative until there is one.
};

/// The callbacks run on the calling thread.
struct TuningControl {
    std::stop_token stop; ///< Kills the workers at once. What has been measured is kept.
    std::function<void(const TuningProgress&)> on_progress;
    /// Called once with the parameters and the stored rows, and then after each new row, which is the last of `rows`.
    /// Rows are only added, unless a new default overturns the stored ones. The final changes its finalists' rows.
    std::function<void(const TuningResult&)> on_result;
    /// A sentence that should not wait for the end: a job is in Slurm's queue, or a worker was lost.
    std::function<void(const std::string&)> on_news;
    std::function<void(const Hardware&)> on_device; ///< Called once, as soon as it is known.
};

/// Blocks until the budget is used and the final is over, or until a stop. To resume, call it again.
/// A configuration that fails is a row. Throws an Error for bad input, an empty space or a missing device.
[[nodiscard]] TuningResult tune(const TuningRequest& request, const TuningControl& control = {});

/// A bare kernel's project with its arguments guessed, which takes compiling it. Throws an Error when that fails.
/// A list among the chosen values stands for its first.
[[nodiscard]] Project fitted_project(Project project, const Choices& choices, const EngineOptions& options = {},
                                     const std::stop_token& stop = {});

/// The same, with progress.
[[nodiscard]] Project fitted_project(Project project, const Choices& choices, const EngineOptions& options,
                                     const Control& control);

/// What tune() would start from, with the winner of the last final if nothing has been added since. It starts a
/// worker to identify the device and its compiler, and compiles and runs nothing.
[[nodiscard]] TuningResult stored_tuning(const TuningRequest& request, const std::stop_token& stop = {});

} // namespace lathe
