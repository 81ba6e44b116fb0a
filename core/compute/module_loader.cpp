#include "module_loader.hpp"

#include <lathe/base/directories.hpp>

#include <fmt/core.h>

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <sstream>

namespace lathe {
namespace fs = std::filesystem;
namespace {

struct Loader {
    std::recursive_mutex mutex;
    std::map<std::string, fs::path> files;
    std::map<std::string, detail::LoadedModule> loaded;

    Loader() {
        std::istringstream paths(environment("LATHE_PLUGIN_PATH"));
        for (std::string directory; std::getline(paths, directory, ':');) {
            scan(directory);
        }
        scan(install_directory() / "lib" / "lathe");
    }

    void scan(const fs::path& directory) {
        // A relative folder would load code from wherever the program happens to be started.
        if (!directory.is_absolute()) {
            return;
        }
        std::error_code error;
        for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
            if (entry->path().extension() == ".so") {
                files.emplace(entry->path().filename().string(), entry->path());
            }
        }
    }
};

/// Never destroyed: drivers have begun to shut down by the time static objects are.
Loader& loader() {
    static auto& instance = *std::make_unique<Loader>().release();
    return instance;
}

bool is_plugin(const std::string& name) {
    return !name.starts_with("backend-") && !name.starts_with("compiler-") && !name.starts_with("probe-");
}

void complete_example(Op& op) {
    OpExample& example = op.info.example;
    if (example.shapes.empty() && !op.cases.empty()) {
        for (const std::optional<Shape>& shape : op.cases.front().inputs) {
            example.shapes.push_back(shape ? to_string(*shape) : "");
        }
        example.attributes = op.cases.front().attributes;
    }
}

detail::LoadedModule open_module(const fs::path& path) {
    void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) {
        return {.failure = ::dlerror()};
    }
    const auto entry_point = reinterpret_cast<const ModuleEntry* (*)()>(::dlsym(library, "lathe_module"));
    if (entry_point == nullptr) {
        return {.failure = fmt::format("{} is not a Lathe module: it has no lathe_module function", path.string())};
    }
    const ModuleEntry& entry = *entry_point();
    if (entry.abi_version != module_abi_version) {
        return {.failure = fmt::format("{} was built for module version {}, and this Lathe has version {}; rebuild it",
                                       path.string(), entry.abi_version, module_abi_version)};
    }
    try {
        detail::LoadedModule module;
        entry.contribute(module.contribution);
        std::ranges::for_each(module.contribution.ops, complete_example);
        return module;
    } catch (const std::exception& error) {
        return {.failure = error.what()};
    }
}

} // namespace

std::vector<std::string> detail::module_names() {
    std::vector<std::string> names;
    for (const auto& file : loader().files) {
        names.push_back(file.first);
    }
    return names;
}

const detail::LoadedModule* detail::load_module(const std::string& file_name) {
    const std::scoped_lock lock(loader().mutex);
    const auto file = loader().files.find(file_name);
    if (file == loader().files.end()) {
        return nullptr;
    }
    auto found = loader().loaded.find(file_name);
    if (found == loader().loaded.end()) {
        found = loader().loaded.emplace(file_name, open_module(file->second)).first;
    }
    return &found->second;
}

std::vector<const detail::LoadedModule*> detail::load_plugins(const std::string& framework) {
    std::vector<const LoadedModule*> modules;
    for (const auto& [name, path] : loader().files) {
        const std::string tag = path.stem().extension().string();
        if (is_plugin(name) && (tag.empty() || tag == "." + framework)) {
            modules.push_back(load_module(name));
        }
    }
    return modules;
}

std::vector<ModuleFailure> plugin_failures() {
    const std::scoped_lock lock(loader().mutex);
    std::vector<ModuleFailure> failures;
    for (const auto& [name, module] : loader().loaded) {
        if (is_plugin(name) && !module.failure.empty()) {
            failures.push_back({name, module.failure});
        }
    }
    return failures;
}

std::unique_ptr<driver::Compiler> make_compiler(const std::string& framework, std::string_view architecture) {
    const detail::LoadedModule* module = detail::load_module("compiler-" + framework + ".so");
    if (module == nullptr || !module->contribution.compiler) {
        throw Error(ErrorCategory::framework,
                    fmt::format("there is no {} compiler: {}", framework,
                                module == nullptr ? "this Lathe was built without its toolkit" : module->failure));
    }
    return module->contribution.compiler(architecture);
}

std::vector<std::string> compiler_architectures(const std::string& framework) {
    const detail::LoadedModule* module = detail::load_module("compiler-" + framework + ".so");
    return module == nullptr ? std::vector<std::string>{} : module->contribution.architectures;
}

} // namespace lathe
