// Kernel::launch beside the driver's own call, for the kernels in launch.cl.
#pragma once

#include "race.hpp"

namespace lathe::bench {

/// Each enqueues one item on the backend's default queue.
struct DirectLaunches {
    std::string name;
    std::function<void()> empty;
    /// Takes the buffers' handles, and passes all three arguments anew, as Lathe does.
    std::function<void(void* step, void* total, int factor)> count;
};

[[nodiscard]] Program compile_launch_kernels(const Backend& backend);

/// Throws if either side loses a launch.
[[nodiscard]] std::vector<Row> race_launches(const Program& program, const DirectLaunches& direct);

} // namespace lathe::bench
