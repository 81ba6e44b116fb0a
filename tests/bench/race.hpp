// Times Lathe and a peer by the same method, and prints how they compare.
#pragma once

#include <lathe/compute/backend.hpp>
#include <lathe/profiler/statistics.hpp>

#include <functional>
#include <span>

namespace lathe::bench {

struct Result {
    Timing ours;
    Timing peer;
};

/// Each function returns once its device is idle, having done the job `repeats` times. They take turns, and swap
/// places every round, so that a drifting clock speed or a busy neighbour costs both alike. Times are the host's.
[[nodiscard]] Result race(const std::function<void()>& ours, const std::function<void()>& peer, std::size_t rounds,
                          std::size_t repeats = 1);

struct Row {
    std::string name;
    std::string peer;
    Result result;
    double target = 1; ///< The least that the peer's time over Lathe's should be; 0 for none.
    double flops = 0;  ///< When given, rates are shown beside the times.
};

/// Throws unless `status`, which `call` returned, is 0: success in OpenCL, CUDA and their BLAS libraries alike.
void require_success(int status, const char* call);

/// A benchmark's main(). Measures the device that the one argument selects, or every device of `frameworks`, and
/// prints a table for each. The exit status tells of errors and wrong results, never of a missed target.
int run(std::span<char*> arguments, const std::vector<std::string>& frameworks,
        const std::function<std::vector<Row>(const Backend&)>& measure);

} // namespace lathe::bench
