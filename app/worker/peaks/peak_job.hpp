// Measures every peak of one device.
#pragma once

#include "../reporter.hpp"

#include <lathe/profiler/peaks.hpp>

namespace lathe::worker {

/// A figure that fails keeps the cause as its note, and the others go on.
[[nodiscard]] Peaks probe_peaks(const Hardware& hardware, Reporter& reporter);

} // namespace lathe::worker
