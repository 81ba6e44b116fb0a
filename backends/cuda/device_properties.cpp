#include "device_properties.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::cuda {
namespace {

struct Attribute {
    int number;
    const char* name;
};

const std::vector<Attribute>& attributes() {
    static const std::vector<Attribute> table{
#include "device_attributes.inc"
    };
    return table;
}

} // namespace

Hardware describe_device(CUdevice device) {
    const auto number = [&](CUdevice_attribute attribute) {
        int value = 0;
        check(cuDeviceGetAttribute(&value, attribute, device), "cuDeviceGetAttribute");
        return static_cast<unsigned>(value);
    };
    std::array<char, 256> name{};
    check(cuDeviceGetName(name.data(), name.size() - 1, device), "cuDeviceGetName");
    std::size_t memory = 0;
    check(cuDeviceTotalMem(&memory, device), "cuDeviceTotalMem");
    CUuuid uuid{};
    check(cuDeviceGetUuid(&uuid, device), "cuDeviceGetUuid");
    std::array<unsigned char, 16> uuid_bytes{};
    std::copy_n(uuid.bytes, uuid_bytes.size(), uuid_bytes.begin());
    int version = 0;
    check(cuDriverGetVersion(&version), "cuDriverGetVersion");

    Hardware hardware{
        .name = name.data(),
        .vendor = "NVIDIA",
        .kind = HardwareKind::gpu,
        .compute_units = number(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .memory_bytes = memory,
        .uuid = format_uuid(uuid_bytes),
        .pci_address =
            format_pci_address(number(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID), number(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                               number(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0),
        .driver = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10),
        .architecture = fmt::format("sm_{}{}", number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR),
                                    number(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)),
        .has_f64 = true,
        .limits = {
            .max_group_size = number(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
            .max_group_extent = {number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X),
                                 number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                                 number(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
            .max_groups = {number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                           number(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
            .local_memory_bytes = number(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
            .max_allocation_bytes = memory,
            .warp_size = number(CU_DEVICE_ATTRIBUTE_WARP_SIZE),
        }};
    hardware.properties.push_back({"TOTAL_MEMORY", fmt::format("{} ({})", memory, format_bytes(memory))});
    for (const Attribute& attribute : attributes()) {
        int value = 0;
        if (cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(attribute.number), device) == CUDA_SUCCESS) {
            hardware.properties.push_back({attribute.name, std::to_string(value)});
        }
    }
    return hardware;
}

} // namespace lathe::cuda
