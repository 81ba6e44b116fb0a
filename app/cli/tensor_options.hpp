// --type, --shape and --read, which say how tensor files are read. Both functions throw an input Error.
#pragma once

#include "commands.hpp"

#include <lathe/formats/read_options.hpp>

namespace lathe::cli {

/// Those of --read. The last value for a key counts.
[[nodiscard]] std::map<std::string, std::string> read_keys(const Options& options);
[[nodiscard]] ReadOptions read_options(const Options& options);

} // namespace lathe::cli
