// The workers that share a benchmark's cases: one, or one for each of several like devices or Slurm jobs.
#pragma once

#include "benchmarking.hpp"
#include "dispatcher.hpp"
#include "worker_slot.hpp"

namespace lathe {

/// plan.cases[index] as measured on `device`, which is its own or a like one. Still pending after a stop. Lets a
/// blameless WorkerLost through. Of plan.cases it reads only that one.
[[nodiscard]] BenchmarkCase measure_case(WorkerSlot& slot, const BenchmarkResult& plan, std::size_t index,
                                         const Timeouts& timeouts, const Control& control, const std::string& device);

class CaseCrew {
public:
    CaseCrew(BenchmarkResult& result, const Timeouts& timeouts, const Control& control);

    /// A worker that measures each case on its own device, or else all on `stand_in`. `slot` must outlive the crew.
    void add_worker(WorkerSlot& slot, const std::string& stand_in = {});
    /// A Slurm job, which is left out unless it has a device like each of the plan's.
    void add_job(WorkerSlot& slot);
    /// Measures those of the pending cases that are `device`'s, or all.
    void measure(std::optional<std::size_t> device, const CaseSink& finished);

private:
    struct Hand {
        WorkerSlot* slot = nullptr;
        std::vector<std::string> devices; ///< What it uses for each of the plan's.
        bool in_job = false;
    };

    void admit(Hand& hand);
    [[nodiscard]] BenchmarkCase work(Hand& hand, std::size_t index);
    [[nodiscard]] Control lane_control();
    void announce(const std::string& news) const;

    BenchmarkResult& result_;
    Timeouts timeouts_;
    Control control_;
    std::vector<Hand> hands_;
    std::mutex cores_; ///< Devices that are the same cores time one case at a time.
    Dispatcher dispatcher_;
};

} // namespace lathe
