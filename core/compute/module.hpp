// What a loadable module exports. Modules are looked for in lib/lathe and in the absolute folders of
// LATHE_PLUGIN_PATH, never in the current folder. The file's name says when it loads:
//
//   backend-NAME.so      when framework NAME is first used
//   compiler-NAME.so     when a source is first compiled for framework NAME
//   probe-NAME.so        when framework NAME is first traced, or its counters are read
//   ANY.NAME.so          when an op is first run on framework NAME
//   ANY.so               when an op is first looked up
#pragma once

#include "op_plan.hpp"

#include <functional>
#include <memory>

namespace lathe {

/// Rises with every change to a type that crosses a module's boundary. Modules of another version are refused.
inline constexpr int module_abi_version = 3;

using CompilerFactory = std::function<std::unique_ptr<driver::Compiler>(std::string_view architecture)>;

class Probe;

/// What one module adds.
struct Contribution {
    std::unique_ptr<driver::Framework> framework;
    CompilerFactory compiler;
    std::vector<std::string> architectures; ///< Those that `compiler` takes.
    std::shared_ptr<Probe> probe;
    std::vector<Op> ops;
    std::vector<Implementation> implementations;
};

struct ModuleEntry {
    int abi_version; ///< Stays first in every version.
    void (*contribute)(Contribution&);
};

/// A module that did not load, with the loader's reason.
struct ModuleFailure {
    std::string file;
    std::string reason;
};

/// The plugin modules that have failed so far.
[[nodiscard]] std::vector<ModuleFailure> plugin_failures();

/// For a backend whose compiler is a module of its own. Throws a framework Error that says why it is missing.
[[nodiscard]] std::unique_ptr<driver::Compiler> make_compiler(const std::string& framework,
                                                              std::string_view architecture);

/// What make_compiler() takes. Empty when the compiler is missing.
[[nodiscard]] std::vector<std::string> compiler_architectures(const std::string& framework);

} // namespace lathe

/// Defines a module's one entry point. `contribute` is a `void(lathe::Contribution&)`.
#define LATHE_MODULE(contribute)                                                                                       \
    extern "C" __attribute__((visibility("default"))) const lathe::ModuleEntry* lathe_module() {                       \
        static const lathe::ModuleEntry entry{lathe::module_abi_version, contribute};                                  \
        return &entry;                                                                                                 \
    }
