// A run in words, the same in the window and on the command line.
#pragma once

#include "run_store.hpp"

#include <optional>
#include <string>

namespace lathe {

struct Verdict {
    std::string status; ///< "Correct".
    std::string time;   ///< "0.210 ms"; empty when it was not timed.
    std::string noise;  ///< "±1.2%", or "2 samples" when there are too few for an interval.
    std::string change; ///< "1.80× faster than run 3", "same as run 3"; empty without a baseline.
    std::optional<Comparison> comparison;
    std::string throughput; ///< "412 GB/s, 51.4 TFLOP/s" from the declared work; may be empty.
    std::string detail;     ///< What went wrong, or what was checked and how closely.
};

[[nodiscard]] Verdict verdict_of(const Run& run, const std::optional<RunSummary>& baseline);

/// Whether a step ran on the emulator, whose times say nothing about a GPU's.
[[nodiscard]] bool is_emulated(const Run& run);

/// The sum of the steps' bytes or flops, or 0 unless each declares its part. Only an op may have no flops.
[[nodiscard]] double declared_work(const Run& run, double StepResult::*member);

} // namespace lathe
