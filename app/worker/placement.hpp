// What a device shares with the worker itself.
#pragma once

#include <lathe/compute/hardware.hpp>

namespace lathe::worker {

/// Whether it uses the host's cores and memory.
[[nodiscard]] inline bool runs_on_host(const Hardware& hardware) {
    return hardware.kind == HardwareKind::cpu || hardware.framework == "emulator";
}

} // namespace lathe::worker
