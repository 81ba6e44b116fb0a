#include "device_properties.hpp"

#include <lathe/base/units.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace lathe::opencl {
namespace {

enum class Form : std::uint8_t { text, number, sizes, bytes, flag, bits };

struct Query {
    cl_device_info key;
    const char* name;
    Form form;
};

#define LATHE_QUERY(name, form)                                                                                        \
    Query {                                                                                                            \
        name, #name, Form::form                                                                                        \
    }
constexpr std::array queries{
    LATHE_QUERY(CL_DRIVER_VERSION, text),
    LATHE_QUERY(CL_DEVICE_NAME, text),
    LATHE_QUERY(CL_DEVICE_VENDOR, text),
    LATHE_QUERY(CL_DEVICE_VERSION, text),
    LATHE_QUERY(CL_DEVICE_PROFILE, text),
    LATHE_QUERY(CL_DEVICE_OPENCL_C_VERSION, text),
    LATHE_QUERY(CL_DEVICE_EXTENSIONS, text),
    LATHE_QUERY(CL_DEVICE_BUILT_IN_KERNELS, text),
    LATHE_QUERY(CL_DEVICE_IL_VERSION, text),
    LATHE_QUERY(CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED, text),
    LATHE_QUERY(CL_DEVICE_VENDOR_ID, number),
    LATHE_QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, number),
    LATHE_QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY, number),
    LATHE_QUERY(CL_DEVICE_ADDRESS_BITS, number),
    LATHE_QUERY(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, number),
    LATHE_QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, number),
    LATHE_QUERY(CL_DEVICE_MAX_NUM_SUB_GROUPS, number),
    LATHE_QUERY(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, number),
    LATHE_QUERY(CL_DEVICE_MAX_CONSTANT_ARGS, number),
    LATHE_QUERY(CL_DEVICE_MEM_BASE_ADDR_ALIGN, number),
    LATHE_QUERY(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, number),
    LATHE_QUERY(CL_DEVICE_PROFILING_TIMER_RESOLUTION, number),
    LATHE_QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, number),
    LATHE_QUERY(CL_DEVICE_LOCAL_MEM_TYPE, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, number),
    LATHE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, number),
    LATHE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, number),
    LATHE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, number),
    LATHE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, number),
    LATHE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, number),
    LATHE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, number),
    LATHE_QUERY(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, number),
    LATHE_QUERY(CL_DEVICE_MAX_READ_IMAGE_ARGS, number),
    LATHE_QUERY(CL_DEVICE_MAX_WRITE_IMAGE_ARGS, number),
    LATHE_QUERY(CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, number),
    LATHE_QUERY(CL_DEVICE_IMAGE2D_MAX_WIDTH, number),
    LATHE_QUERY(CL_DEVICE_IMAGE2D_MAX_HEIGHT, number),
    LATHE_QUERY(CL_DEVICE_IMAGE3D_MAX_WIDTH, number),
    LATHE_QUERY(CL_DEVICE_IMAGE3D_MAX_HEIGHT, number),
    LATHE_QUERY(CL_DEVICE_IMAGE3D_MAX_DEPTH, number),
    LATHE_QUERY(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, number),
    LATHE_QUERY(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, number),
    LATHE_QUERY(CL_DEVICE_IMAGE_PITCH_ALIGNMENT, number),
    LATHE_QUERY(CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, number),
    LATHE_QUERY(CL_DEVICE_MAX_SAMPLERS, number),
    LATHE_QUERY(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, number),
    LATHE_QUERY(CL_DEVICE_MAX_ON_DEVICE_QUEUES, number),
    LATHE_QUERY(CL_DEVICE_MAX_ON_DEVICE_EVENTS, number),
    LATHE_QUERY(CL_DEVICE_MAX_PIPE_ARGS, number),
    LATHE_QUERY(CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, number),
    LATHE_QUERY(CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, number),
    LATHE_QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, number),
    LATHE_QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, number),
    LATHE_QUERY(CL_DEVICE_REGISTERS_PER_BLOCK_NV, number),
    LATHE_QUERY(CL_DEVICE_WARP_SIZE_NV, number),
    LATHE_QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, sizes),
    LATHE_QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_LOCAL_MEM_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_MAX_PARAMETER_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_PRINTF_BUFFER_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_PIPE_MAX_PACKET_SIZE, bytes),
    LATHE_QUERY(CL_DEVICE_AVAILABLE, flag),
    LATHE_QUERY(CL_DEVICE_COMPILER_AVAILABLE, flag),
    LATHE_QUERY(CL_DEVICE_LINKER_AVAILABLE, flag),
    LATHE_QUERY(CL_DEVICE_ENDIAN_LITTLE, flag),
    LATHE_QUERY(CL_DEVICE_ERROR_CORRECTION_SUPPORT, flag),
    LATHE_QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, flag),
    LATHE_QUERY(CL_DEVICE_IMAGE_SUPPORT, flag),
    LATHE_QUERY(CL_DEVICE_PIPE_SUPPORT, flag),
    LATHE_QUERY(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, flag),
    LATHE_QUERY(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, flag),
    LATHE_QUERY(CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, flag),
    LATHE_QUERY(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, flag),
    LATHE_QUERY(CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, flag),
    LATHE_QUERY(CL_DEVICE_GPU_OVERLAP_NV, flag),
    LATHE_QUERY(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, flag),
    LATHE_QUERY(CL_DEVICE_INTEGRATED_MEMORY_NV, flag),
    LATHE_QUERY(CL_DEVICE_TYPE, bits),
    LATHE_QUERY(CL_DEVICE_HALF_FP_CONFIG, bits),
    LATHE_QUERY(CL_DEVICE_SINGLE_FP_CONFIG, bits),
    LATHE_QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, bits),
    LATHE_QUERY(CL_DEVICE_EXECUTION_CAPABILITIES, bits),
    LATHE_QUERY(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, bits),
    LATHE_QUERY(CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, bits),
    LATHE_QUERY(CL_DEVICE_SVM_CAPABILITIES, bits),
    LATHE_QUERY(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, bits),
    LATHE_QUERY(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, bits),
    LATHE_QUERY(CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, bits),
    LATHE_QUERY(CL_DEVICE_PARTITION_AFFINITY_DOMAIN, bits),
};
#undef LATHE_QUERY

/// Empty when the device does not know the query.
std::string shown(cl_device_id device, const Query& wanted) {
    if (wanted.form == Form::text) {
        return query_text(clGetDeviceInfo, device, wanted.key);
    }
    if (wanted.form == Form::sizes) {
        return fmt::format("{}", fmt::join(query_list<std::size_t>(clGetDeviceInfo, device, wanted.key), " × "));
    }
    const auto bytes = query_list<char>(clGetDeviceInfo, device, wanted.key);
    if (bytes.size() != 4 && bytes.size() != 8) {
        return {};
    }
    const std::uint64_t value = bytes.size() == 4 ? query<cl_uint>(clGetDeviceInfo, device, wanted.key)
                                                  : query<cl_ulong>(clGetDeviceInfo, device, wanted.key);
    if (wanted.form == Form::bytes && value >= 1024) {
        return fmt::format("{} ({})", value, format_bytes(value));
    }
    if (wanted.form == Form::flag) {
        return value != 0 ? "yes" : "no";
    }
    return wanted.form == Form::bits ? fmt::format("{:#x}", value) : std::to_string(value);
}

std::string pci_address(cl_device_id device, const std::string& extensions) {
    if (extensions.find("cl_khr_pci_bus_info") != std::string::npos) {
        const auto bus = query<cl_device_pci_bus_info_khr>(clGetDeviceInfo, device, CL_DEVICE_PCI_BUS_INFO_KHR);
        return format_pci_address(bus.pci_domain, bus.pci_bus, bus.pci_device, bus.pci_function);
    }
    // Vendors' own queries, which the Khronos headers lack.
    if (extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
        const auto number = [&](cl_device_info key) { return query<cl_uint>(clGetDeviceInfo, device, key); };
        constexpr cl_device_info bus = 0x4008;
        constexpr cl_device_info slot = 0x4009;
        constexpr cl_device_info domain = 0x400A;
        return format_pci_address(number(domain), number(bus), number(slot) >> 3U, number(slot) & 7U);
    }
    if (extensions.find("cl_amd_device_attribute_query") != std::string::npos) {
        constexpr cl_device_info topology = 0x4037; // 24 bytes that end in bus, device and function.
        const auto bytes = query<std::array<unsigned char, 24>>(clGetDeviceInfo, device, topology);
        return bytes[0] == 1 ? format_pci_address(0, bytes[21], bytes[22], bytes[23]) : "";
    }
    return {};
}

} // namespace

Hardware describe_device(cl_device_id device) {
    const auto text = [&](cl_device_info key) { return query_text(clGetDeviceInfo, device, key); };
    const auto narrow = [&](cl_device_info key) { return query<cl_uint>(clGetDeviceInfo, device, key); };
    const auto wide = [&](cl_device_info key) { return query<cl_ulong>(clGetDeviceInfo, device, key); };
    auto* const platform = query<cl_platform_id>(clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
    const std::string platform_name = query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME);
    const std::string extensions = text(CL_DEVICE_EXTENSIONS);
    const cl_ulong type = wide(CL_DEVICE_TYPE);

    Hardware hardware{.name = text(CL_DEVICE_NAME), .vendor = text(CL_DEVICE_VENDOR)};
    hardware.kind = (type & CL_DEVICE_TYPE_CPU) != 0           ? HardwareKind::cpu
                    : (type & CL_DEVICE_TYPE_GPU) != 0         ? HardwareKind::gpu
                    : (type & CL_DEVICE_TYPE_ACCELERATOR) != 0 ? HardwareKind::accelerator
                                                               : HardwareKind::other;
    hardware.compute_units = narrow(CL_DEVICE_MAX_COMPUTE_UNITS);
    hardware.memory_bytes = wide(CL_DEVICE_GLOBAL_MEM_SIZE);
    hardware.driver = platform_name + " " + text(CL_DRIVER_VERSION);
    hardware.has_f64 = wide(CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    hardware.pci_address = pci_address(device, extensions);
    if (extensions.find("cl_khr_device_uuid") != std::string::npos) {
        hardware.uuid = format_uuid(query<std::array<unsigned char, 16>>(clGetDeviceInfo, device, CL_DEVICE_UUID_KHR));
    }

    Limits& limits = hardware.limits;
    limits.max_group_size = query<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    const auto extents = query_list<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    std::copy_n(extents.begin(), std::min<std::size_t>(extents.size(), 3), limits.max_group_extent.begin());
    limits.local_memory_bytes = wide(CL_DEVICE_LOCAL_MEM_SIZE);
    limits.max_allocation_bytes = wide(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    if (extensions.find("cl_nv_device_attribute_query") != std::string::npos) {
        limits.warp_size = narrow(CL_DEVICE_WARP_SIZE_NV);
        hardware.architecture = fmt::format("sm_{}{}", narrow(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                                            narrow(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    }

    hardware.properties = {{"CL_PLATFORM_NAME", platform_name},
                           {"CL_PLATFORM_VENDOR", query_text(clGetPlatformInfo, platform, CL_PLATFORM_VENDOR)},
                           {"CL_PLATFORM_VERSION", query_text(clGetPlatformInfo, platform, CL_PLATFORM_VERSION)}};
    for (const Query& wanted : queries) {
        if (std::string value = shown(device, wanted); !value.empty()) {
            hardware.properties.push_back({wanted.name, std::move(value)});
        }
    }
    return hardware;
}

} // namespace lathe::opencl
