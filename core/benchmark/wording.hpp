// A benchmark in words, the same in the window and on the command line.
#pragma once

#include "result.hpp"

namespace lathe {

struct CaseWords {
    std::string status; ///< "Correct", "Skipped".
    std::string cold;   ///< "0.210 ms"; empty when it was not timed, like the next three.
    std::string noise;  ///< "0.4%", of the cold samples.
    std::string batch;
    std::string rate;     ///< "412 GB/s" or "51.4 TFLOP/s", by the cold time. Never for an emulated one.
    std::string sampling; ///< "500, quiet": how many cold samples, and why no more.
    std::string note;     ///< What went wrong, or what qualifies its times.
};

[[nodiscard]] CaseWords words_for(const BenchmarkCase& measured);

/// "12 correct, 1 wrong, 2 skipped".
[[nodiscard]] std::string tally(const BenchmarkResult& result);
/// "about 3 min left", from the cases that have been measured. Empty before the first.
[[nodiscard]] std::string time_left(const BenchmarkResult& result);

} // namespace lathe
