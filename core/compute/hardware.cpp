#include "hardware.hpp"

#include "device_host.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/text.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>

namespace lathe {
namespace {

std::string bare_uuid(std::string text) {
    text.erase(0, text.starts_with("gpu-") ? 4 : 0);
    std::erase(text, '-');
    return text;
}

/// nvidia-smi pads the domain to eight digits, and lspci leaves it out.
bool is_pci_address_of(const std::string& address, const std::string& text) {
    return text == address || text == "0000" + address || "0000:" + text == address ||
           "0000:" + text + ".0" == address || text + ".0" == address;
}

bool is_vendor_of(const Hardware& hardware, const std::string& text) {
    const std::string vendor = lower_case(hardware.vendor);
    return text.size() >= 3 &&
           (vendor.find(text) != std::string::npos || (text == "amd" && vendor.starts_with("advanced micro devices")));
}

auto preference(const Hardware& hardware) {
    const int kind = hardware.kind == HardwareKind::gpu ? 0 : hardware.kind == HardwareKind::accelerator ? 1 : 2;
    const int framework = hardware.framework == "cuda" ? 0 : hardware.framework == "native" ? 1 : 2;
    return std::tuple(host_of(hardware) != this_host(), hardware.framework == "emulator", kind, framework,
                      hardware.index);
}

std::string why_none(const HardwareList& list, std::string_view selector, const std::vector<std::string>& frameworks) {
    const std::string lower = lower_case(without_host(selector));
    const std::string host = host_of(selector).empty() ? this_host() : host_of(selector);
    std::string message = !lower.empty()       ? fmt::format("there is no device '{}'", without_host(selector))
                          : frameworks.empty() ? "there is no device"
                                               : fmt::format("there is no {} device", format_list(frameworks, "or"));
    message += host.empty() ? "" : " on " + host;
    for (const Unavailable& missing : list.unavailable) {
        const bool wanted = lower.empty() ? frameworks.empty() || std::ranges::count(frameworks, missing.framework) > 0
                                          : lower.substr(0, lower.find(':')) == missing.framework;
        if (wanted) {
            return fmt::format("{}: {}. {}", message, missing.reason, missing.fix);
        }
    }
    std::vector<std::string> ids;
    for (const Hardware& hardware : list.devices) {
        if (!lower.empty() && matches(hardware, selector)) {
            return fmt::format("{} cannot run this source, which needs {}", hardware.id(),
                               format_list(frameworks, "or"));
        }
        ids.push_back(hardware.id());
    }
    return ids.empty()
               ? message
               : fmt::format("{}; {} has {}", message, host.empty() ? "this machine" : "it", fmt::join(ids, ", "));
}

} // namespace

std::string_view to_string(HardwareKind kind) {
    constexpr std::array names{"cpu", "gpu", "accelerator", "other"};
    return names.at(static_cast<std::size_t>(kind));
}

std::string Hardware::id() const {
    return on_host(host_of(*this), fmt::format("{}:{}", framework, index));
}

bool same_processor(const Hardware& a, const Hardware& b) {
    if (host_of(a) != host_of(b)) {
        return false;
    }
    if (a.framework == b.framework) {
        return a.index == b.index;
    }
    if (a.kind == HardwareKind::cpu && b.kind == HardwareKind::cpu) {
        return true;
    }
    // The UUID decides where both have one: the partitions of one card share its address.
    if (!a.uuid.empty() && !b.uuid.empty()) {
        return a.uuid == b.uuid;
    }
    return !a.pci_address.empty() && a.pci_address == b.pci_address;
}

bool matches(const Hardware& hardware, std::string_view selector) {
    const std::string host = host_of(selector);
    if (host_of(hardware) != (host.empty() ? this_host() : host)) {
        return false;
    }
    const std::string text = lower_case(without_host(selector));
    return (text.empty() && !host.empty()) || text == hardware.framework || text == without_host(hardware.id()) ||
           (!hardware.uuid.empty() && bare_uuid(text) == bare_uuid(hardware.uuid)) ||
           (!hardware.pci_address.empty() && is_pci_address_of(hardware.pci_address, text)) ||
           is_vendor_of(hardware, text);
}

Hardware choose_hardware(const HardwareList& list, std::string_view selector,
                         const std::vector<std::string>& frameworks) {
    const Hardware* best = nullptr;
    for (const Hardware& hardware : list.devices) {
        const bool fits =
            (selector.empty() || matches(hardware, selector)) &&
            (frameworks.empty() || std::count(frameworks.begin(), frameworks.end(), hardware.framework) > 0);
        if (fits && (best == nullptr || preference(hardware) < preference(*best))) {
            best = &hardware;
        }
    }
    if (best == nullptr) {
        throw Error(ErrorCategory::framework, why_none(list, selector, frameworks));
    }
    return *best;
}

std::string format_uuid(const std::array<unsigned char, 16>& bytes) {
    const auto part = [&](std::size_t first, std::size_t count) {
        return fmt::format("{:02x}", fmt::join(std::span(bytes).subspan(first, count), ""));
    };
    return fmt::format("{}-{}-{}-{}-{}", part(0, 4), part(4, 2), part(6, 2), part(8, 2), part(10, 6));
}

std::string format_pci_address(unsigned domain, unsigned bus, unsigned device, unsigned function) {
    return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

} // namespace lathe
