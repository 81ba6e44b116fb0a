// Frameworks, and the backends that programs and ops are called on. This is where a program starts.
#pragma once

#include "program.hpp"

#include <memory>
#include <string>
#include <vector>

namespace lathe {

/// A compute API, loaded from its module on first use. A shared handle.
class Framework {
public:
    /// "native", "opencl", "cuda", "emulator", and any other that has a module. Loads nothing.
    [[nodiscard]] static std::vector<std::string> names();
    /// Never throws: a framework that cannot load has no hardware, and says why.
    [[nodiscard]] static Framework load(const std::string& name);
    /// Keeps a framework from ever loading in this process, for one whose driver is known to crash.
    static void disable(const std::string& name, std::string reason);

    [[nodiscard]] const std::string& name() const;
    [[nodiscard]] const std::vector<Hardware>& hardware() const;
    [[nodiscard]] const std::optional<Unavailable>& unavailable() const;

    /// A new context. Only OpenCL takes several processors, of one platform.
    [[nodiscard]] Device open(std::span<const Hardware> hardware) const;

private:
    struct State;
    explicit Framework(std::shared_ptr<const State> state) : state_(std::move(state)) {}
    static Framework find(const std::string& name, std::optional<std::string> disabled);

    std::shared_ptr<const State> state_;
};

/// The hardware of the named frameworks, or of all.
[[nodiscard]] HardwareList list_hardware(const std::vector<std::string>& frameworks = {});

/// The frameworks that have to be loaded to answer find_hardware().
[[nodiscard]] std::vector<std::string> frameworks_to_search(std::string_view selector,
                                                            const std::vector<std::string>& frameworks);

/// choose_hardware() over this machine, loading only the frameworks that could match.
[[nodiscard]] Hardware find_hardware(std::string_view selector, const std::vector<std::string>& frameworks = {});

/// A framework and one of its devices. A shared handle.
class Backend {
public:
    /// Opens the best device that `selector` matches (see matches()), or the best of all. Opening the same hardware
    /// again gives the same device, which stays open until the process ends.
    [[nodiscard]] static Backend open(std::string_view selector = {});
    [[nodiscard]] static Backend open(const Hardware& hardware);
    /// Over a device from Framework::open.
    explicit Backend(Device device) : device_(std::move(device)) {}

    [[nodiscard]] Framework framework() const { return Framework::load(hardware().framework); }
    [[nodiscard]] const Device& device() const { return device_; }
    [[nodiscard]] const Hardware& hardware() const { return device_.hardware(); }
    [[nodiscard]] Queue queue() const { return device_.queue(); }

    /// Throws CompileError.
    [[nodiscard]] Program compile(const Source& source, const CompileOptions& options = {}) const {
        return {device_, source, options};
    }
    /// Text in the framework's own language, or portable text.
    [[nodiscard]] Program compile(std::string text, const CompileOptions& options = {}) const;

    /// Waits for the default queue.
    void finish() const { queue().finish(); }

private:
    Device device_;
};

} // namespace lathe
