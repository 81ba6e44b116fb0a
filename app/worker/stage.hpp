// What compiling and running share: the experiment, its device, and each step's keys and program.
#pragma once

#include "reporter.hpp"
#include "warm_state.hpp"

#include <lathe/experiment/instance.hpp>
#include <lathe/profiler/recorder.hpp>

namespace lathe::worker {

struct JobContext {
    const Job& job;
    const Bundle& bundle;
    WarmState& warm;
    Reporter& reporter;
    Run& run; ///< Filled in as the job goes, so that an exception leaves what was learnt.
};

/// A step with its overrides applied, and the hardware that it runs on.
struct PlacedStep {
    StepKeys keys;
    Hardware hardware;
    int line = 0;
};

class Stage {
public:
    /// Chooses the hardware and evaluates the experiment for it. With `may_be_absent`, a source that needs a GPU
    /// that the machine lacks is staged for an imaginary one.
    Stage(const JobContext& context, bool may_be_absent);

    [[nodiscard]] const JobContext& context() const { return context_; }
    [[nodiscard]] const Experiment& experiment() const { return experiment_; }
    [[nodiscard]] const Instance& instance() const { return *instance_; }
    [[nodiscard]] bool is_imaginary(const Hardware& hardware) const {
        return imaginary_ && hardware.framework == "cuda";
    }

    [[nodiscard]] PlacedStep place(const Step& step) const;
    [[nodiscard]] std::vector<PlacedStep> placed_steps() const;
    /// A check's reference kernel runs on the run's device if its language allows, and else on the best that does.
    [[nodiscard]] PlacedStep place_reference(const Step& step) const;

    [[nodiscard]] Backend open(const Hardware& hardware) const;
    /// Adds the compiler's log, diagnostics and time to the run. Throws CompileError.
    [[nodiscard]] Program program(const Hardware& hardware, const KernelChoice& choice) const;
    [[nodiscard]] Compilation cross_compile(const CrossCompiler& compiler, const KernelChoice& choice) const;

    /// Runs `action`, and gives a mistake of the user's that it throws a line in the experiment.
    template <typename Action>
    auto at_line(int line, Action&& action) const {
        try {
            return action();
        } catch (const Error& error) {
            rethrow_at(line, error);
        }
    }

private:
    [[noreturn]] void rethrow_at(int line, const Error& error) const;
    void choose_hardware(bool may_be_absent);
    void note(const Compilation& compilation, bool warm) const;

    JobContext context_;
    Experiment experiment_;
    Hardware hardware_;
    bool imaginary_ = false;
    std::optional<Instance> instance_;
};

/// Adds its own lifetime to a total, in milliseconds.
class Stopwatch {
public:
    explicit Stopwatch(double& total_ms) : total_ms_(total_ms) {}
    ~Stopwatch() { total_ms_ += elapsed_ms(); }
    Stopwatch(const Stopwatch&) = delete;
    Stopwatch& operator=(const Stopwatch&) = delete;

    [[nodiscard]] double elapsed_ms() const { return static_cast<double>(now_ns() - start_ns_) / 1e6; }

private:
    double& total_ms_;
    std::int64_t start_ns_ = now_ns();
};

} // namespace lathe::worker
