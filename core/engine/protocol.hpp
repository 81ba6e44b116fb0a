// What the engine and a worker say to each other. A worker opens with "hello". Each request is then answered by
// one "result" or "error", with any number of these before it:
//
//   status     what the worker is doing, and how long that may take
//   partial    the run so far, for the engine to keep should the worker die
//   need       asks for a file by content id; the engine answers with "blob"
//
// Requests: disable, frameworks, hardware, peaks, environment, ops, op, architectures, compile, run, inspect, bench,
// copy, fetch, cases, case. After "quit" the worker writes its caches and ends. Nothing assumes a shared filesystem.
//
// For tuning: survey; build, which compiles ahead; trial, which runs and checks a configuration and holds on to it;
// and sample, which times one that is held.
//
// For how ops are run: op_problems, choices, remember_choice, forget_choices, adopt, drop_adoption.
#pragma once

#include "engine.hpp"

#include <lathe/compute/compute_json.hpp>

namespace lathe {

inline constexpr int protocol_version = 3;

/// Which of the Timeouts bounds a status.
enum class Limit : std::uint8_t { none, compile, launch };

struct WorkerStatus {
    Progress progress;
    Limit limit = Limit::none;
    double launches = 1;      ///< How many launches the limit has to cover.
    double extra_seconds = 0; ///< For what a driver does besides.
    std::string subject;      ///< The kernel, op or file at work: what a crash or a timeout is blamed on.
    std::string framework;    ///< Set while a framework loads, so that a crash disables that one.
};

/// A Bundle's files go by content id, so that each is sent once.
struct Job {
    std::string name;
    std::string text;
    std::map<std::string, std::string> sources;
    std::map<std::string, std::string> data;
    Choices choices;
    std::string architecture;
    bool assembly = false;
    bool unrestricted = false;      ///< Whether the engine has seen to the restrictions.
    std::optional<Hardware> target; ///< Stands in for the device, so that no driver is loaded.
    Profiling profiling;
};

/// Where a tuning runs.
struct Survey {
    Hardware hardware;
    std::string identity;   ///< Of every step's processor, driver and compiler.
    bool uses_host = false; ///< Whether a step runs on the cores that compilers use.
    std::size_t cores = 1;
    std::uint64_t host_memory = 0;
    std::uint64_t tensor_bytes = 0;
};

struct TrialOrder {
    std::size_t slot = 0; ///< Where the trial is held. A trial for slot 0 lets go of all the others.
    /// The choices whose output stands in for a missing check, and with which reference kernels run.
    std::optional<Choices> baseline;
    double best_ms = 0;   ///< The time to beat.
    bool burst = false;   ///< Samples for a moment only, as in a round of the final.
    bool recheck = false; ///< Checks the outputs after a burst too.
};

/// The answer to "trial" and "sample".
struct TrialResult {
    Run run;
    bool cut_short = false;
    bool differs = false; ///< Whether it is wrong because of an output's values.
};

LATHE_DECLARE_JSON(WorkerStatus);
LATHE_DECLARE_JSON(Job);
LATHE_DECLARE_JSON(Survey);
LATHE_DECLARE_JSON(TrialOrder);
LATHE_DECLARE_JSON(TrialResult);
LATHE_DECLARE_JSON(OpInfo);
LATHE_DECLARE_JSON(OpCatalog);
LATHE_DECLARE_JSON(CaseResult);

/// Gives a run the status, message and diagnostics of the error that ended it.
void record_failure(Run& run, const Error& error);

} // namespace lathe
