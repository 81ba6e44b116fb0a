// The launches of launch_race.hpp, with cuLaunchKernel as the peer.
#pragma once

#include "launch_race.hpp"

namespace lathe::bench {

[[nodiscard]] std::vector<Row> race_cuda_launches(const Backend& backend);

} // namespace lathe::bench
