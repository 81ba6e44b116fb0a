// A run: the unchangeable result of an experiment on a device, with the source it ran.
#pragma once

#include <lathe/checking/agreement.hpp>
#include <lathe/checking/guard_zones.hpp>
#include <lathe/compute/compilation.hpp>
#include <lathe/compute/hardware.hpp>
#include <lathe/profiler/comparison.hpp>
#include <lathe/profiler/counters.hpp>
#include <lathe/profiler/trace.hpp>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace lathe {

enum class Status : std::uint8_t {
    correct,   ///< Every check passed, before and after timing.
    unchecked, ///< It ran and wrote nothing out of bounds, but has no check.
    compiled,  ///< Only compiling was asked for.
    wrong,     ///< A check failed, or a guard zone was written.
    compile_error,
    crashed,
    timeout,
    invalid, ///< It was refused before anything ran.
    stopped, ///< The user stopped it. Never stored.
};

/// As in JSON: "compile_error".
[[nodiscard]] std::string_view to_string(Status status);
/// The reverse; `invalid` for an unknown name.
[[nodiscard]] Status parse_status(std::string_view name);
/// For people: "Compile error".
[[nodiscard]] std::string_view label(Status status);

/// What the user chose beside the experiment's own text.
struct Choices {
    std::string device;                        ///< A selector; empty for the best device that can run the source.
    std::string variant;                       ///< Empty for the default.
    std::map<std::string, std::string> values; ///< Expressions for sizes, parameters and op attributes, by name.

    bool operator==(const Choices&) const = default;
};

/// What a run records besides the host's side of its first pass. Neither disturbs its times.
struct Profiling {
    bool timeline = false; ///< The work of every device, over the first pass and a few warm ones.
    bool counters = false; ///< Hardware counters, from passes of their own.
};

struct StepResult {
    std::string name;                    ///< The kernel or the op.
    std::string device;                  ///< Its id.
    std::string source;                  ///< Empty for an op.
    std::string implementation;          ///< Empty for a kernel.
    std::optional<KernelInfo> kernel;    ///< The one that the step uses, once it is compiled and found.
    std::vector<KernelInfo> all_kernels; ///< Filled by compiling only: every kernel in the source.
    std::vector<Assembly> assembly;      ///< Filled by compiling only, on request.
    std::vector<std::size_t> items;      ///< As launched; empty for an op or a C++ function.
    std::vector<std::size_t> group_size; ///< Empty when the driver chose.
    Timing time;
    double bytes = 0; ///< Declared work; 0 when unknown.
    double flops = 0;
    std::vector<KernelCounters> counters; ///< One for each kernel that the step launches, when they were asked for.
    std::string why_no_counters;          ///< When they were asked for, and could not be read.
    Hardware hardware;                    ///< The device, without its properties. Empty if only compiled.
    std::size_t launch_local_bytes = 0;   ///< What the launch adds to the kernel's own local memory.
    std::string arithmetic;               ///< A floating type's name, or "tf32"; empty when it has only integers.
    std::map<std::string, std::int64_t, std::less<>> knobs; ///< An op's, as they were set.
};

/// A tensor whose elements are a blob in the store.
struct StoredTensor {
    TensorSpec spec;
    std::string blob; ///< Empty when it was not kept.
};

struct TensorResult {
    std::string name;
    StoredTensor value;   ///< After one pass through the steps, or after timing if only that pass was wrong.
    bool written = false; ///< Whether a step may write it.
    /// The salt of the Poison that it held at first. Nothing for a tensor with initial values.
    std::optional<unsigned> poison;
    std::vector<std::string> current_on; ///< The ids of the devices that held its values at the end.
};

struct CheckResult {
    std::string tensor;
    std::string against; ///< The expression, the file or the reference kernel.
    StoredTensor reference;
    Agreement agreement;
};

struct Run {
    std::int64_t id = 0;         ///< From the store; 0 until stored.
    std::int64_t number = 0;     ///< Counts the experiment's runs from 1.
    std::int64_t started_at = 0; ///< Unix milliseconds.
    std::string experiment;      ///< The absolute path that was opened.
    std::string title;
    Choices choices;
    Profiling profiling;

    Status status = Status::invalid;
    std::string message;                 ///< One sentence on what went wrong; empty when nothing did.
    bool unavailable = false;            ///< For `invalid`: the machine lacks something, and the input is not at fault.
    std::optional<Hardware> device;      ///< Without its properties. Nothing if the run ended before one was chosen.
    bool cache_warm = false;             ///< Whether every program came from the cache.
    std::vector<Diagnostic> diagnostics; ///< Files are named relative to the experiment, and so is its own.
    std::string build_log;
    std::string output; ///< What kernels printed during the first pass, and what drivers printed. At most 256 KiB.

    std::vector<std::pair<std::string, std::string>> values; ///< The sizes and parameters in force.
    std::vector<StepResult> steps;
    std::vector<TensorResult> tensors;
    std::vector<CheckResult> checks;
    std::vector<Overrun> overruns;

    Timing time; ///< No samples unless the status is correct or unchecked, or it went wrong only while being timed.
    std::vector<double> samples_ms;
    double compile_ms = 0; ///< Wall time in compilers.
    double launch_ms = 0;  ///< Wall time from launches to their completion, warm-up and samples included.
    Trace trace;

    std::string experiment_text;
    std::map<std::string, std::string> sources; ///< Kernels and headers, as they ran.

    [[nodiscard]] bool passed() const { return status == Status::correct || status == Status::unchecked; }
    /// Equal for runs whose times may be compared: the same processor, framework, and tensor shapes and types.
    [[nodiscard]] std::string problem_key() const;
};

/// The exit status of a command that ends with this run.
[[nodiscard]] int exit_status(const Run& run);

} // namespace lathe
