// Runs an experiment's kernels on the emulator or in Oclgrind, under the inspector.
#pragma once

#include "stage.hpp"

#include <lathe/inspection/inspection.hpp>

namespace lathe::worker {

/// Adds each launch to `launches` as it is done. The job's device, "emulator" or "opencl", is taken by the steps that
/// can run on either.
void inspect_job(const JobContext& context, std::vector<LaunchInspection>& launches, const InspectionFocus& focus);

} // namespace lathe::worker
