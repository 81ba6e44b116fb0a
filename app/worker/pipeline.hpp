// Steps over their own tensors: run once under watch, and then again and again for timing.
#pragma once

#include "step_runner.hpp"

#include <lathe/base/files.hpp>

namespace lathe::worker {

/// A driver's error from a launch: the kernel faulted, and the context may be lost.
class LaunchFailure : public Error {
public:
    explicit LaunchFailure(const Error& error) : Error(error) {}
};

/// Runs `work`, and makes whatever it throws the status of `run`, except a failure of the disk.
void attempt(Run& run, Reporter& reporter, const std::function<void()>& work);

/// While it lives, what kernels print is thrown away: the log has it from the first pass.
class Silence {
public:
    Silence();
    ~Silence();
    Silence(const Silence&) = delete;
    Silence& operator=(const Silence&) = delete;

private:
    Descriptor saved_;
};

class Pipeline {
public:
    /// Compiles and validates every step, adding each to `results`. Pipelines that take turns may share `tensors`.
    Pipeline(const Stage& stage, const std::vector<PlacedStep>& steps, std::vector<StepResult>& results,
             std::shared_ptr<TensorSet> tensors = {});

    [[nodiscard]] const TensorSet& tensors() const { return *tensors_; }

    /// Waits for each step in turn, so that a failure is blamed on the right one. Outputs start with poison of salt 0.
    /// Gives the sum of the steps' times.
    double first_pass();
    /// A few passes for a recording to see.
    void warm_passes();
    /// Fills in each step's counters, or why it has none.
    void read_counters();
    /// Fills in the times of the run and of its steps. Every pass starts afresh, outputs with poison of salt 1.
    void measure();
    /// Makes passes for as long as `take` asks for more. It gets the whole pass in milliseconds, followed by each step.
    /// `budget_ms` is how long that should last, where it is known.
    void repeat(unsigned salt, double budget_ms, const std::function<bool(const std::vector<double>&)>& take);

    /// The parts of a pass, for other ways of timing it. watch() runs `action` under the limit for so many passes, and
    /// blames a crash in it on the steps, which are being run in this `manner`.
    void watch(std::string_view manner, std::size_t passes, const std::function<void()>& action);
    /// Puts the tensors that steps may write back to their start. Asynchronous on one device.
    void restore(unsigned salt);
    /// The milliseconds of some passes back to back, without restoring. `enqueued` is called before waiting for them.
    [[nodiscard]] double time(std::size_t passes, const std::function<void()>& enqueued = {});
    /// Each device once.
    [[nodiscard]] std::vector<Backend> backends() const;

private:
    std::vector<double> timed_pass(unsigned salt);
    void finish() const;

    const Stage& stage_;
    std::vector<StepResult>& results_;
    std::shared_ptr<TensorSet> tensors_;
    std::vector<std::unique_ptr<StepRunner>> steps_;
    bool one_device_ = true;
};

} // namespace lathe::worker
