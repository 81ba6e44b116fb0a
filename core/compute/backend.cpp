#include "backend.hpp"

#include "access_observer.hpp"
#include "device_host.hpp"
#include "module_loader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace lathe {
namespace {

std::string fix_for(const std::string& framework, bool has_module, std::optional<ErrorCategory> failure = {}) {
    if (framework == "cuda") {
        return has_module ? "CUDA needs an NVIDIA GPU and its driver"
                          : "Install the CUDA toolkit (12 or later), then build Lathe again";
    }
    if (framework == "opencl") {
        // PoCL offers no device without its cache folder.
        return failure == ErrorCategory::storage ? "Set XDG_CACHE_HOME to a folder that you can write"
                                                 : "Install an OpenCL driver; pocl-opencl-icd runs on any CPU";
    }
    if (framework == opencl_simulator) {
        return has_module ? "Install Oclgrind 21.10: the package oclgrind"
                          : "Install the packages liboclgrind-dev and llvm-14-dev, then build Lathe again";
    }
    return "Install Lathe, or the module, again";
}

/// For objects that hold a driver's resources, which cannot be released once the process has begun to exit.
template <typename T>
T& never_destroyed() {
    static T& instance = *std::make_unique<T>().release();
    return instance;
}

} // namespace

struct Framework::State {
    std::string name;
    driver::Framework* driver = nullptr;
    std::vector<Hardware> hardware;
    std::optional<Unavailable> unavailable;
};

std::vector<std::string> Framework::names() {
    std::vector<std::string> found(built_in_frameworks.begin(), built_in_frameworks.end());
    constexpr std::string_view prefix = "backend-";
    for (const std::string& file : detail::module_names()) {
        const std::string name = std::filesystem::path(file).stem().string();
        if (name.starts_with(prefix) && name.substr(prefix.size()) != opencl_simulator &&
            std::count(found.begin(), found.end(), name.substr(prefix.size())) == 0) {
            found.push_back(name.substr(prefix.size()));
        }
    }
    return found;
}

Framework Framework::find(const std::string& name, std::optional<std::string> disabled) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    auto& known = never_destroyed<std::map<std::string, std::shared_ptr<const State>>>()[name];
    if (known) {
        return Framework(known);
    }
    State state{name};
    const detail::LoadedModule* module = disabled ? nullptr : detail::load_module("backend-" + name + ".so");
    if (disabled) {
        state.unavailable = {name, std::move(*disabled), "Update or remove that driver, then start Lathe again"};
    } else if (module == nullptr) {
        state.unavailable = {name, fmt::format("this Lathe has no module for {}", name), fix_for(name, false)};
    } else if (!module->contribution.framework) {
        state.unavailable = {name, module->failure.empty() ? "its module adds no framework" : module->failure,
                             fix_for(name, true)};
    } else {
        try {
            state.driver = module->contribution.framework.get();
            state.hardware = state.driver->hardware();
        } catch (const Error& error) {
            state.unavailable = {name, error.what(), fix_for(name, true, error.category())};
        }
    }
    for (std::size_t index = 0; index < state.hardware.size(); ++index) {
        state.hardware[index].framework = name;
        state.hardware[index].index = index;
    }
    known = std::make_shared<const State>(std::move(state));
    return Framework(known);
}

Framework Framework::load(const std::string& name) {
    return find(name, std::nullopt);
}

void Framework::disable(const std::string& name, std::string reason) {
    find(name, std::move(reason));
}

const std::string& Framework::name() const {
    return state_->name;
}

const std::vector<Hardware>& Framework::hardware() const {
    return state_->hardware;
}

const std::optional<Unavailable>& Framework::unavailable() const {
    return state_->unavailable;
}

Device Framework::open(std::span<const Hardware> hardware) const {
    std::vector<Hardware> own;
    for (const Hardware& wanted : hardware) {
        if (wanted.framework != name() || wanted.index >= state_->hardware.size()) {
            throw Error(ErrorCategory::framework, fmt::format("{} has no device {}", name(), wanted.id()));
        }
        own.push_back(state_->hardware[wanted.index]);
    }
    const bool takes_one = name() != "opencl" && std::ranges::count(built_in_frameworks, name()) > 0;
    if (own.empty() || (own.size() > 1 && takes_one)) {
        throw Error(ErrorCategory::framework,
                    fmt::format("{} cannot open one context over {} processors", name(), own.size()));
    }
    auto implementation = state_->driver->open(own);
    return {std::move(own), std::move(implementation)};
}

HardwareList list_hardware(const std::vector<std::string>& frameworks) {
    HardwareList list;
    for (const std::string& name : frameworks.empty() ? Framework::names() : frameworks) {
        const Framework framework = Framework::load(name);
        list.devices.insert(list.devices.end(), framework.hardware().begin(), framework.hardware().end());
        if (framework.unavailable()) {
            list.unavailable.push_back(*framework.unavailable());
        }
    }
    return list;
}

std::vector<std::string> frameworks_to_search(std::string_view selector, const std::vector<std::string>& frameworks) {
    const std::vector<std::string> names = Framework::names();
    const std::string named(selector.substr(0, selector.find(':')));
    if (std::count(names.begin(), names.end(), named) > 0) {
        return {named};
    }
    return selector.empty() && !frameworks.empty() ? frameworks : names;
}

Hardware find_hardware(std::string_view selector, const std::vector<std::string>& frameworks) {
    return choose_hardware(list_hardware(frameworks_to_search(selector, frameworks)), selector, frameworks);
}

Backend Backend::open(std::string_view selector) {
    return open(find_hardware(selector));
}

Backend Backend::open(const Hardware& hardware) {
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    auto& devices = never_destroyed<std::map<std::string, Device>>();
    auto found = devices.find(hardware.id());
    if (found == devices.end()) {
        found = devices.emplace(hardware.id(), Framework::load(hardware.framework).open({&hardware, 1})).first;
    }
    return Backend(found->second);
}

Program Backend::compile(std::string text, const CompileOptions& options) const {
    const std::string& framework = hardware().framework;
    const Language own = framework == "native"   ? Language::cpp
                         : framework == "opencl" ? Language::opencl
                                                 : Language::cuda;
    return compile(Source{own, std::move(text)}, options);
}

} // namespace lathe
