#include "spread.hpp"

#include "relay_protocol.hpp"

#include <lathe/base/directories.hpp>

#include <fmt/core.h>

namespace lathe {

std::vector<std::string> srun_command(const Spread& spread) {
    std::vector<std::string> command{"srun", "--job-name=lathe"};
    if (!environment("SLURM_JOB_ID").empty()) {
        // Inside an allocation, the first step would otherwise take all of it.
        command.emplace_back("--exact");
    }
    command.insert(command.end(), spread.srun_options.begin(), spread.srun_options.end());
    command.insert(command.end(), {"--nodes=1", "--ntasks=1", "--unbuffered",
                                   (install_directory() / "bin/lathe-worker").string(), std::string(relay_argument)});
    return command;
}

std::string queue_news(std::string_view printed) {
    if (const std::size_t end = printed.find(" queued and waiting"); end != std::string_view::npos) {
        const std::size_t start = printed.substr(0, end).find_last_not_of("0123456789") + 1;
        return fmt::format("Slurm job {} is waiting in the queue", printed.substr(start, end - start));
    }
    return printed.find("step creation") != std::string_view::npos ? "Slurm is waiting for room in this allocation"
                                                                   : "";
}

bool is_queue_news(std::string_view text) {
    return text.starts_with("Slurm ");
}

} // namespace lathe
