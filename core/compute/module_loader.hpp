// Finds and loads modules, each at most once. They are never unloaded. Specific to POSIX.
#pragma once

#include "module.hpp"

#include <filesystem>

namespace lathe::detail {

struct LoadedModule {
    Contribution contribution;
    std::string failure; ///< Empty when it loaded.
};

/// The names of all module files, sorted, each once.
[[nodiscard]] std::vector<std::string> module_names();

/// The first file of that name in LATHE_PLUGIN_PATH or the installation. Null when there is none.
[[nodiscard]] const LoadedModule* load_module(const std::string& file_name);

/// The plugin modules for every framework and, unless `framework` is empty, those for that one.
[[nodiscard]] std::vector<const LoadedModule*> load_plugins(const std::string& framework);

} // namespace lathe::detail
