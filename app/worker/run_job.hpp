// Runs an experiment and earns its verdict: one pass, a check, the timing, and the same check again.
#pragma once

#include "pipeline.hpp"

namespace lathe::worker {

/// Another way to time a run.
class Timer : public driver::Object {
public:
    /// Comes before anything is allocated, and may refuse the run.
    virtual void admit(const Pipeline& pipeline) = 0;
    /// Leaves in `pipeline` one whose tensors are as after a pass, with poison of salt 1, or that has an overrun.
    virtual void measure(const Stage& stage, std::unique_ptr<Pipeline>& pipeline) = 0;
};

void run_job(const JobContext& context, Timer* timer = nullptr);

} // namespace lathe::worker
