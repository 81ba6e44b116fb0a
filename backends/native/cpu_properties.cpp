#include "cpu_properties.hpp"

#include <lathe/base/host_memory.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <omp.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace lathe::native {
namespace {

std::string first_line(const std::filesystem::path& path) {
    std::string line;
    std::getline(std::ifstream(path), line);
    return line;
}

/// The first processor's entry in /proc/cpuinfo.
std::vector<Property> cpu_info() {
    std::vector<Property> properties;
    std::ifstream file("/proc/cpuinfo");
    for (std::string line; std::getline(file, line) && !line.empty();) {
        const std::size_t colon = line.find(':');
        if (colon != std::string::npos && colon > 0 && colon + 2 < line.size()) {
            properties.push_back({line.substr(0, line.find_last_not_of(" \t", colon - 1) + 1), line.substr(colon + 2)});
        }
    }
    return properties;
}

void add_caches(std::vector<Property>& properties) {
    for (int index = 0;; ++index) {
        const std::filesystem::path cache = fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}", index);
        const std::string level = first_line(cache / "level");
        if (level.empty()) {
            return;
        }
        properties.push_back(
            {fmt::format("L{} {} cache", level, first_line(cache / "type")),
             fmt::format("{}, lines of {} B, shared by CPUs {}", first_line(cache / "size"),
                         first_line(cache / "coherency_line_size"), first_line(cache / "shared_cpu_list"))});
    }
}

} // namespace

Hardware describe_cpu() {
    utsname system{};
    ::uname(&system);
    Hardware cpu{.kind = HardwareKind::cpu, .architecture = system.machine, .has_f64 = true, .properties = cpu_info()};
    const auto value_of = [&](std::string_view name, const std::string& otherwise) {
        const auto found = std::find_if(cpu.properties.begin(), cpu.properties.end(),
                                        [&](const Property& property) { return property.name == name; });
        return found == cpu.properties.end() ? otherwise : found->value;
    };
    cpu.name = value_of("model name", cpu.architecture + " processor");
    const std::string vendor = value_of("vendor_id", value_of("CPU implementer", "unknown"));
    cpu.vendor = vendor == "GenuineIntel" ? "Intel" : vendor == "AuthenticAMD" ? "AMD" : vendor;
    cpu.driver = fmt::format("{} {}", system.sysname, system.release);
    cpu.compute_units = static_cast<std::size_t>(omp_get_num_procs());
    cpu.memory_bytes = installed_memory();
    cpu.limits.max_allocation_bytes = cpu.memory_bytes;

    add_caches(cpu.properties);
    cpu.properties.push_back({"usable CPUs", std::to_string(cpu.compute_units)});
    cpu.properties.push_back({"OpenMP threads", std::to_string(omp_get_max_threads())});
    cpu.properties.push_back({"memory", format_bytes(cpu.memory_bytes)});
    for (const char* name : {"scaling_governor", "cpuinfo_max_freq"}) {
        if (std::string value = first_line(std::filesystem::path("/sys/devices/system/cpu/cpu0/cpufreq") / name);
            !value.empty()) {
            cpu.properties.push_back({name, std::move(value)});
        }
    }
    return cpu;
}

} // namespace lathe::native
