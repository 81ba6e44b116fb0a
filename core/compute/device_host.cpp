#include "device_host.hpp"

#include <lathe/base/directories.hpp>

#include <algorithm>

namespace lathe {
namespace {

constexpr std::string_view host_property = "host";

} // namespace

std::string host_of(std::string_view selector) {
    const std::size_t slash = selector.find('/');
    return std::string(selector.substr(0, slash == std::string_view::npos ? 0 : slash));
}

std::string without_host(std::string_view selector) {
    return std::string(selector.substr(selector.find('/') + 1));
}

std::string framework_of(std::string_view id) {
    const std::string own = without_host(id);
    return own.substr(0, own.find(':'));
}

std::string on_host(std::string_view host, std::string_view selector) {
    return std::string(host).append(host.empty() ? "" : "/").append(selector);
}

std::string host_of(const Hardware& hardware) {
    const auto found = std::ranges::find(hardware.properties, host_property, &Property::name);
    return found == hardware.properties.end() ? this_host() : found->value;
}

void set_host(Hardware& hardware, const std::string& host) {
    std::erase_if(hardware.properties, [](const Property& property) { return property.name == host_property; });
    if (!host.empty()) {
        hardware.properties.insert(hardware.properties.begin(), {std::string(host_property), host});
    }
}

const std::string& this_host() {
    static const std::string name = environment("LATHE_WORKER_HOST");
    return name;
}

bool alike(const Hardware& a, const Hardware& b) {
    return a.framework == b.framework && a.name == b.name && a.vendor == b.vendor &&
           a.compute_units == b.compute_units && a.architecture == b.architecture && a.driver == b.driver;
}

} // namespace lathe
