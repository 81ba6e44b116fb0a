// Answers the engine's requests, one at a time. core/engine/protocol.hpp lists them.
#pragma once

namespace lathe::worker {

/// Returns after "quit". Throws when the engine has gone.
void serve(int input, int output);

} // namespace lathe::worker
