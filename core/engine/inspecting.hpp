// Inspects an experiment's kernels in a worker.
#pragma once

#include "engine.hpp"

#include <lathe/inspection/inspection.hpp>

namespace lathe {

struct Inspection {
    /// `unchecked` when every launch was inspected and has no error, `wrong` when one has, and otherwise why it ended.
    Run run;
    std::vector<LaunchInspection> launches;
};

/// Runs CUDA kernels on the emulator and OpenCL kernels in Oclgrind, in a worker of its own. A step that can be either
/// is taken as CUDA, unless the request's device is one of OpenCL.
[[nodiscard]] Inspection inspect(const RunRequest& request, const Control& control = {},
                                 const EngineOptions& options = {}, const InspectionFocus& focus = {});

} // namespace lathe
