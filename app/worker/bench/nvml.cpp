#include "nvml.hpp"

#include <fmt/core.h>

#include <dlfcn.h>

#include <array>

namespace lathe::worker {
namespace {

/// The arguments must have exactly the types of nvml.h, which is not among the toolkit's compiler packages.
template <typename... Arguments>
bool call(const char* name, Arguments... arguments) {
    static void* const library = ::dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
    void* const function = library != nullptr ? ::dlsym(library, name) : nullptr;
    return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

} // namespace

std::optional<Nvml> Nvml::open(const Hardware& hardware) {
    if (hardware.kind != HardwareKind::gpu || !matches(hardware, "nvidia")) {
        return std::nullopt;
    }
    static const bool ready = call("nvmlInit_v2");
    void* device = nullptr;
    const std::string uuid = "GPU-" + hardware.uuid;
    return ready && (call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device) ||
                     call("nvmlDeviceGetHandleByPciBusId_v2", hardware.pci_address.c_str(), &device))
               ? std::optional(Nvml(device))
               : std::nullopt;
}

std::optional<std::string_view> Nvml::slowdown() const {
    unsigned long long reasons = 0;
    if (!call("nvmlDeviceGetCurrentClocksEventReasons", device_, &reasons) &&
        !call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons)) {
        return std::nullopt;
    }
    // Idling and clocks that the user has set are reasons too, but no throttling.
    return (reasons & 0x60U) != 0   ? "heat"
           : (reasons & 0x88U) != 0 ? "hardware slowdown"
           : (reasons & 0x04U) != 0 ? "power cap"
                                    : "";
}

std::vector<Property> Nvml::settings() const {
    std::vector<Property> found;
    if (std::array<char, 96> text{}; call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()})) {
        found.push_back({"NVIDIA driver", text.data()});
    }
    for (const auto& [name, clock] : {std::pair("Highest SM clock", 1), std::pair("Highest memory clock", 2)}) {
        if (unsigned megahertz = 0; call("nvmlDeviceGetMaxClockInfo", device_, clock, &megahertz)) {
            found.push_back({name, fmt::format("{} MHz", megahertz)});
        }
    }
    if (unsigned milliwatts = 0; call("nvmlDeviceGetEnforcedPowerLimit", device_, &milliwatts)) {
        found.push_back({"Power limit", fmt::format("{} W", milliwatts / 1000)});
    }
    return found;
}

} // namespace lathe::worker
