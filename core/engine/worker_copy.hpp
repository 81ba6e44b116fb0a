// Copies this Lathe's worker to another machine. Specific to Linux.
#pragma once

#include "engine.hpp"

namespace lathe {

/// Tells this build's worker, libraries and modules from those of any other, even of the same version.
[[nodiscard]] const std::string& build_id();

/// Puts the worker, its modules, its resources and the libraries that they need in the host's
/// $XDG_DATA_HOME/lathe/worker, and gives that path. The C and C++ runtimes and NVIDIA's libraries stay the host's.
/// An earlier copy is replaced only once the new one has started there. Throws a framework Error.
std::string copy_worker(const std::string& host, const Control& control = {});

} // namespace lathe
