// Measures a device's peaks in a worker.
#pragma once

#include "engine.hpp"

#include <lathe/profiler/peaks.hpp>

namespace lathe {

/// Takes a few seconds, and wants the device to itself. The worker is one of its own, so that the memory which it
/// fills is free again afterwards. A figure that fails says so, and the others stand. Throws a device Error when
/// there is none at all, and a framework Error when the worker is lost or stopped.
[[nodiscard]] Peaks measure_peaks(const Hardware& hardware, const Control& control = {},
                                  const EngineOptions& options = {});

} // namespace lathe
