// Devices of other machines. Their ids and selectors start with the host, as in "gpubox/cuda:0".
#pragma once

#include "hardware.hpp"

#include <array>

namespace lathe {

inline constexpr std::array<std::string_view, 4> built_in_frameworks{"native", "opencl", "cuda", "emulator"};

/// "gpubox" for "gpubox/cuda:0"; empty for "cuda:0".
[[nodiscard]] std::string host_of(std::string_view selector);
/// "cuda:0" for both.
[[nodiscard]] std::string without_host(std::string_view selector);
/// "cuda" for both.
[[nodiscard]] std::string framework_of(std::string_view id);
/// The reverse. With an empty selector it stands for that host's best device.
[[nodiscard]] std::string on_host(std::string_view host, std::string_view selector);

/// Empty for a device of the machine where the user sits. It is kept as the property "host".
[[nodiscard]] std::string host_of(const Hardware& hardware);
void set_host(Hardware& hardware, const std::string& host);

/// What the user's machine calls this one: $LATHE_WORKER_HOST, which only a remote worker has.
[[nodiscard]] const std::string& this_host();

/// Whether the times of one may stand for the other's: the same model, framework and driver, on any machine.
[[nodiscard]] bool alike(const Hardware& a, const Hardware& b);

} // namespace lathe
