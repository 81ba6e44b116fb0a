// A processor as one framework reports it. Plain data: it can cross to a process that loads no driver.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lathe {

enum class HardwareKind : std::uint8_t { cpu, gpu, accelerator, other };

[[nodiscard]] std::string_view to_string(HardwareKind kind);

struct Property {
    std::string name; ///< The framework's own name for it.
    std::string value;
};

/// What a launch or an allocation may ask for. Zero means that there is no such limit.
struct Limits {
    std::size_t max_group_size = 0;
    std::array<std::size_t, 3> max_group_extent{};
    std::array<std::size_t, 3> max_groups{};
    std::size_t local_memory_bytes = 0; ///< Per group; CUDA's shared memory.
    std::size_t max_allocation_bytes = 0;
    std::size_t warp_size = 0;
};

struct Hardware {
    std::string framework; ///< "native", "opencl", "cuda", "emulator".
    std::size_t index = 0; ///< Its place in the framework's list.
    std::string name;
    std::string vendor;
    HardwareKind kind = HardwareKind::other;
    std::size_t compute_units = 0;
    std::uint64_t memory_bytes = 0;
    std::string uuid;         ///< Lower case with hyphens; empty when unknown.
    std::string pci_address;  ///< "0000:3b:00.0"; empty when unknown.
    std::string driver;       ///< The driver's name and version.
    std::string architecture; ///< "sm_90", "x86_64"; empty when unknown.
    bool has_f64 = false;
    Limits limits;
    std::vector<Property> properties; ///< Everything that the framework reports.

    /// "opencl:1".
    [[nodiscard]] std::string id() const;
};

/// A framework that offers no hardware here.
struct Unavailable {
    std::string framework;
    std::string reason;
    std::string fix;
};

struct HardwareList {
    std::vector<Hardware> devices;
    std::vector<Unavailable> unavailable;
};

/// Whether two entries are one processor seen through two frameworks.
[[nodiscard]] bool same_processor(const Hardware& a, const Hardware& b);

/// Whether `selector` names this hardware: a framework ("cuda"), an id ("opencl:1"), a UUID (with or without
/// hyphens or "GPU-"), a PCI address (with or without its domain) or a vendor ("nvidia").
[[nodiscard]] bool matches(const Hardware& hardware, std::string_view selector);

/// The best of the devices that `selector` matches (all, if it is empty) and whose framework is in `frameworks`
/// (any, if that is empty). This machine's come first, and the emulator last; otherwise GPUs first, CUDA before native
/// before OpenCL, then the lowest index.
/// Throws a framework Error that says what there is, or why the framework is unavailable.
[[nodiscard]] Hardware choose_hardware(const HardwareList& list, std::string_view selector,
                                       const std::vector<std::string>& frameworks = {});

/// For backends: the spellings of Hardware::uuid and Hardware::pci_address.
[[nodiscard]] std::string format_uuid(const std::array<unsigned char, 16>& bytes);
[[nodiscard]] std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function);

} // namespace lathe
