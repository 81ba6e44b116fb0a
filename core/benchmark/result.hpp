// A benchmark's result: its cases, with all that it takes to judge them and to measure them again. A result whose
// cases are still pending is a plan.
#pragma once

#include <lathe/experiment/run.hpp>
#include <lathe/profiler/peaks.hpp>

#include <filesystem>

namespace lathe {

inline constexpr int benchmark_format = 1;
inline constexpr std::size_t max_benchmark_cases = 10'000;
inline constexpr std::uintmax_t max_benchmark_bytes = std::uintmax_t{256} << 20U;

enum class StopReason : std::uint8_t {
    none,    ///< It was not measured, or is a plain run's.
    quiet,   ///< The samples' noise fell under the target.
    settled, ///< The noise stayed above the target, and stopped changing.
    time,    ///< The time was up.
    samples, ///< It reached the most samples.
};

/// As in JSON: "settled".
[[nodiscard]] std::string_view to_string(StopReason reason);
/// For people: "the noise settled".
[[nodiscard]] std::string_view label(StopReason reason);

enum class Regime : std::uint8_t {
    cold,  ///< One pass at a time, after the caches were flushed, without launch latency.
    batch, ///< Many passes back to back. A sample is a batch's time over its passes.
    warm,  ///< One pass at a time with warm caches, as a plain run is timed.
};

[[nodiscard]] std::string_view to_string(Regime regime);

/// The samples of one regime. They are taken in rounds, each on newly allocated tensors.
struct Measurement {
    std::vector<double> samples_ms;     ///< In the order taken. Empty when it was not measured.
    std::vector<std::size_t> rounds;    ///< How many of the samples each round took.
    std::vector<std::size_t> throttled; ///< The indices of those taken while the device was slowed. They count too.
    std::string throttle_cause;         ///< "power cap", "other work took the cores".
    std::size_t passes = 1;             ///< In each sample.
    StopReason stop = StopReason::none;
    std::string note; ///< Why there are no samples, or what they could not leave out.

    [[nodiscard]] bool empty() const { return samples_ms.empty(); }
    /// The median, with the interval of the samples alone. It sorts them.
    [[nodiscard]] Timing timing() const;
    /// The samples' standard deviation over their mean, estimated from their quartiles.
    [[nodiscard]] double noise() const;
    [[nodiscard]] std::vector<double> round_medians() const;
};

/// When sampling stops.
struct BenchmarkRule {
    double target_noise = 0.005;
    double least_ms = 300; ///< Wall time for a case's cold samples.
    double most_ms = 2000;
    std::size_t rounds = 5;
    std::size_t most_samples = 1000;
};

using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// A file that an experiment reads, other than a source.
struct DataFile {
    std::string id; ///< content_id().
    std::uint64_t bytes = 0;
    std::optional<std::string> contents; ///< Kept up to 1 MiB. A larger file is looked for beside `path`.
};

struct BenchmarkExperiment {
    std::string name; ///< Its file's, without the suffix: "gemm". Cases of two results are matched by it.
    std::string title;
    std::string description;
    std::string path; ///< Where it was; it need not exist.
    std::string text;
    std::map<std::string, std::string> sources; ///< Kernels and headers.
    std::map<std::string, DataFile> data;
    std::uint64_t seed = 0; ///< With a tensor's name, it decides the tensor's random values.
    std::string axis;       ///< The swept number that charts put on x; empty when none is swept.
};

struct BenchmarkDevice {
    Hardware hardware; ///< With its driver, and without its properties.
    std::string host;  ///< The name of its machine.
    /// "Lathe", "System", "Processor", "Cores", "Memory", "Compiler", "Throttling" (how it is seen), the clocks where
    /// they are known, and variables such as OMP_NUM_THREADS.
    std::vector<Property> environment;
    std::optional<Peaks> peaks;

    /// Its times are never ranked against real ones.
    [[nodiscard]] bool emulated() const { return hardware.framework == "emulator"; }
};

struct BenchmarkCheck {
    std::string tensor;
    std::string against;
    Tolerance tolerance;
    std::size_t elements = 0;
    std::size_t wrong = 0;
    double max_error = 0;
};

struct BenchmarkStep {
    std::string name; ///< The kernel or the op.
    std::string device;
    std::string implementation; ///< Empty for a kernel.
    std::map<std::string, std::int64_t, std::less<>> knobs;
};

enum class CaseState : std::uint8_t { pending, skipped, done };

struct BenchmarkCase {
    // What is asked.
    std::size_t experiment = 0; ///< In BenchmarkResult::experiments.
    std::size_t device = 0;     ///< In BenchmarkResult::devices.
    std::string variant = "default";
    NamedValues swept;                        ///< This case's values of the sweep, as expressions: {"n", "1024"}.
    std::map<std::string, std::string> fixed; ///< Values set for the whole sweep.

    // What came of it.
    CaseState state = CaseState::pending;
    Status status = Status::invalid; ///< Of a case that is done.
    std::string message;             ///< What went wrong, or why it was skipped.
    std::int64_t started_at = 0;     ///< Unix milliseconds.
    double wall_ms = 0;
    std::string ran_on;    ///< "host cuda:1": one of several like devices may stand in for `device`.
    NamedValues values;    ///< Every size and parameter in force.
    NamedValues tensors;   ///< {"a", "f32[512, 512]"}.
    std::string type;      ///< That of the largest tensor: "f32".
    std::string precision; ///< The arithmetic: "f32", "tf32", "f32, fast math"; empty for integers.
    std::vector<BenchmarkStep> steps;
    std::vector<BenchmarkCheck> checks;
    std::vector<Property> libraries; ///< Those of the device's framework that were loaded, with their versions.
    double flops = 0;                ///< Of one pass; 0 unless every step declares its part.
    double bytes = 0;
    double footprint = 0;  ///< The bytes of its tensors.
    bool emulated = false; ///< Whether a step ran on the emulator.
    Measurement cold;
    Measurement batch;
    Measurement warm;

    /// Only such a case has times that may be shown or compared.
    [[nodiscard]] bool passed() const {
        return state == CaseState::done && (status == Status::correct || status == Status::unchecked);
    }
    [[nodiscard]] const Measurement& measurement(Regime regime) const;
    /// The one to show: cold, or warm for a plain run.
    [[nodiscard]] const Measurement& headline() const { return cold.empty() ? warm : cold; }
    /// "correct", "wrong", "skipped", "pending" and so on.
    [[nodiscard]] std::string_view outcome() const;
    /// "n=1024 T=f32".
    [[nodiscard]] std::string sweep_text() const;
    /// One of `swept` or `values`, when it is a number.
    [[nodiscard]] std::optional<double> number(std::string_view name) const;
};

struct BenchmarkResult {
    std::string title;           ///< The suite's name, or the experiment's title.
    std::string version;         ///< Lathe's.
    std::int64_t started_at = 0; ///< Unix milliseconds.
    BenchmarkRule rule;
    std::vector<BenchmarkExperiment> experiments;
    std::vector<BenchmarkDevice> devices;
    std::vector<BenchmarkCase> cases;

    /// Above 0 when it was interrupted.
    [[nodiscard]] std::size_t pending() const;
    /// "gemm/tiled n=1024 T=f32", without the device. The default variant is left out.
    [[nodiscard]] std::string name_of(const BenchmarkCase& measured) const;
};

/// Makes the case done, with the run's status, checks and work. Its times are left alone.
void describe_run(BenchmarkCase& measured, const Run& run);
/// A run as a result of one case, which has only warm samples.
[[nodiscard]] BenchmarkResult result_of(const Run& run);

/// JSON, with a line for each case.
[[nodiscard]] std::string encode_benchmark(const BenchmarkResult& result);
/// Throws an input Error when the text is damaged or of a newer format. Every index in the result is valid.
[[nodiscard]] BenchmarkResult decode_benchmark(std::string_view text);
/// The Error names the file.
[[nodiscard]] BenchmarkResult read_benchmark(const std::filesystem::path& path);
/// All at once or not at all. Throws a storage Error.
void write_benchmark(const std::filesystem::path& path, const BenchmarkResult& result);

} // namespace lathe
