// Tells the user what a Slurm job is waiting for.
#pragma once

#include <lathe/engine/engine.hpp>
#include <lathe/engine/spread.hpp>

#include <fmt/core.h>

namespace lathe::cli {

[[nodiscard]] inline Control telling_of_queue(const std::stop_token& stop) {
    return {stop, [](const Progress& progress) {
                if (is_queue_news(progress.text)) {
                    fmt::print(stderr, "{}.\n", progress.text);
                }
            }};
}

} // namespace lathe::cli
