// What the engine and a relay say to each other. A relay is "lathe-worker --relay" at the far end of ssh or srun. It
// starts workers there, and passes on the messages of protocol.hpp. It opens with "hello", and adds these:
//
//   start      from the engine: replaces the worker, whose own "hello" is the answer
//   dismiss    from the engine: kills the worker; answered by "dismissed"
//   beat       twice a second during a request, with how long the worker has been quiet by the relay's clock
//   printed    what the worker printed
//   ended      the worker died, and how
//
// So a crash, an endless loop and a bad connection are told apart, and only the last costs the connection.
#pragma once

#include <string_view>

namespace lathe {

inline constexpr int relay_version = 1;
inline constexpr std::string_view relay_argument = "--relay";

/// In a copied worker's folder: the build_id() of the Lathe that it was copied from.
inline constexpr std::string_view build_id_file = "build-id";
/// Where the script that starts a copied worker keeps the user's own LD_LIBRARY_PATH.
inline constexpr const char* usual_library_path_variable = "LATHE_USUAL_LIBRARY_PATH";

} // namespace lathe
