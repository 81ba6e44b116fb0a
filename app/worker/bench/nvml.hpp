// What NVIDIA's management library knows of a GPU. It comes with the driver, and is loaded only when it is there.
#pragma once

#include <lathe/compute/hardware.hpp>

#include <optional>

namespace lathe::worker {

class Nvml {
public:
    /// Nothing when the hardware is not NVIDIA's, or the library is absent or does not know it.
    [[nodiscard]] static std::optional<Nvml> open(const Hardware& hardware);

    /// Why its clocks are held down now: "power cap". Empty when they are not, and nothing when it does not tell.
    [[nodiscard]] std::optional<std::string_view> slowdown() const;
    /// The driver's version, and the limits of its clocks and power.
    [[nodiscard]] std::vector<Property> settings() const;

private:
    explicit Nvml(void* device) : device_(device) {}

    void* device_;
};

} // namespace lathe::worker
