// The far end of ssh or srun: starts workers on this machine for an engine on another.
#pragma once

namespace lathe::worker {

/// Speaks <lathe/engine/relay_protocol.hpp>, and returns when the engine has gone.
void relay(int input, int output);

} // namespace lathe::worker
