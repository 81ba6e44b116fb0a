#include "device_host.hpp"
#include "json_members.hpp"

namespace lathe {

void to_json(nlohmann::json& json, const ElementType& value) {
    json = to_string(value);
}

void from_json(const nlohmann::json& json, ElementType& value) {
    value = parse_element_type(json.get<std::string>());
}

LATHE_JSON_MEMBERS(TensorSpec, type, shape)
LATHE_JSON_MEMBERS(Property, name, value)
LATHE_JSON_MEMBERS(Limits, max_group_size, max_group_extent, max_groups, local_memory_bytes, max_allocation_bytes,
                   warp_size)

#define LATHE_FOR_HARDWARE(action)                                                                                     \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(action, framework, index, name, vendor, kind, compute_units,              \
                                             memory_bytes, uuid, pci_address, driver, architecture, has_f64, limits,   \
                                             properties))

// A device that leaves its machine says where it is from, with or without its properties.
void to_json(nlohmann::json& json, const Hardware& value) {
    LATHE_FOR_HARDWARE(LATHE_JSON_WRITE)
    if (const std::string host = host_of(value); !host.empty()) {
        json["host"] = host;
    }
}

void from_json(const nlohmann::json& json, Hardware& value) {
    LATHE_FOR_HARDWARE(LATHE_JSON_READ)
    if (json.contains("host")) {
        set_host(value, json.at("host").get<std::string>());
    }
}

LATHE_JSON_MEMBERS(Unavailable, framework, reason, fix)
LATHE_JSON_MEMBERS(HardwareList, devices, unavailable)
LATHE_JSON_MEMBERS(Diagnostic, file, line, column, severity, message, missing_name, missing_header)
LATHE_JSON_MEMBERS(GroupSize, counts, rank)
LATHE_JSON_MEMBERS(Parameter, name, type_name, kind, element, lanes, size, read_only)
LATHE_JSON_MEMBERS(KernelInfo, name, symbol, parameters, parameters_known, required_group_size, max_group_size,
                   registers, spill_bytes, private_bytes, local_bytes, file, line)
LATHE_JSON_MEMBERS(Assembly::Line, text, file, line)
LATHE_JSON_MEMBERS(Assembly, language, lines)
LATHE_JSON_MEMBERS(SymbolInfo, name, symbol, bytes)
LATHE_JSON_MEMBERS(Compilation, kernels, symbols, log, diagnostics, binaries, listing)

} // namespace lathe
