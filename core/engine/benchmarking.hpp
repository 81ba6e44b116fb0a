// Measures the cases of a benchmark, each in a worker.
#pragma once

#include "engine.hpp"
#include "spread.hpp"

#include <lathe/benchmark/result.hpp>

namespace lathe {

class WorkerSlot;

/// Is told the index of each case that has just been put into the result.
using CaseSink = std::function<void(std::size_t)>;

/// Plans with one worker, which is started on first use and replaced when it is lost. One thread at a time may use it.
class CaseMeasurer {
public:
    /// With Slurm jobs in `spread`, every worker is in a job. Spread::others is not used.
    explicit CaseMeasurer(const EngineOptions& options = {}, Timeouts timeouts = {}, Spread spread = {});
    ~CaseMeasurer();
    CaseMeasurer(const CaseMeasurer&) = delete;
    CaseMeasurer& operator=(const CaseMeasurer&) = delete;

    /// The devices to plan for: those of the machines that `selectors` name, or of this one, or of the first job.
    [[nodiscard]] HardwareList devices(const Control& control = {}, const std::vector<std::string>& selectors = {});
    /// The project with the guesses that a bare kernel needs. Throws an Error when it does not compile.
    [[nodiscard]] Project fitted(Project project, const Choices& choices, const Control& control = {});
    /// Gives the plan's devices their machine's name and environment, as the worker sees them, and their stored peaks.
    void describe_devices(BenchmarkResult& plan, const Control& control = {});

    /// plan.cases[index], done or skipped; still pending when `control` stopped it. A kernel's failure is a status.
    /// Throws a framework Error when no worker can be started, or its worker is lost through no fault of the case.
    [[nodiscard]] BenchmarkCase measure(const BenchmarkResult& plan, std::size_t index, const Control& control = {});

    /// Measures the pending cases, until there is none or `control` stops it. That of a lost worker is handed out
    /// again. `finished` and `control.on_progress`, which gets a sentence on each loss and each wait in a queue, run on
    /// the calling thread. Throws a framework Error when no worker is left.
    void measure_all(BenchmarkResult& result, const Control& control, const CaseSink& finished);

private:
    EngineOptions options_;
    std::unique_ptr<WorkerSlot> slot_;
    Timeouts timeouts_;
    Spread spread_;
};

} // namespace lathe
