// Over which workers a tuning or a benchmark is spread.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

struct Spread {
    static constexpr std::uint64_t most_slurm_jobs = 256;

    std::vector<std::string> others;       ///< Selectors of devices to use beside the chosen one, on any host.
    bool twins = false;                    ///< Whether to use every device of its machine that is like it.
    std::uint64_t slurm_jobs = 0;          ///< Each gets one worker, and none of the above applies.
    std::vector<std::string> srun_options; ///< Such as "--gpus=1".

    [[nodiscard]] bool empty() const { return others.empty() && !twins && slurm_jobs == 0; }
};

/// For EngineOptions: starts one job, whose node must see this Lathe at the same path.
[[nodiscard]] std::vector<std::string> srun_command(const Spread& spread);

/// A sentence on what srun is waiting for, from what it has printed. Empty when it has not said.
[[nodiscard]] std::string queue_news(std::string_view printed);
/// Whether a Progress has such a sentence for its text.
[[nodiscard]] bool is_queue_news(std::string_view text);

} // namespace lathe
