#include "api.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lathe::opencl {
namespace {

struct Status {
    cl_int code;
    std::string_view name;
    std::string_view cause; ///< Empty where the name says all that is known.
};

#define LATHE_STATUS(name, cause)                                                                                      \
    Status {                                                                                                           \
        name, #name, cause                                                                                             \
    }
constexpr std::array statuses{
    LATHE_STATUS(CL_SUCCESS, ""),
    LATHE_STATUS(CL_DEVICE_NOT_FOUND, "there is no such device"),
    LATHE_STATUS(CL_DEVICE_NOT_AVAILABLE, "the device is not available"),
    LATHE_STATUS(CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"),
    LATHE_STATUS(CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory"),
    LATHE_STATUS(CL_OUT_OF_RESOURCES, "the device ran out of resources, or a kernel made a bad memory access"),
    LATHE_STATUS(CL_OUT_OF_HOST_MEMORY, "the host is out of memory"),
    LATHE_STATUS(CL_PROFILING_INFO_NOT_AVAILABLE, "the command has no times"),
    LATHE_STATUS(CL_MEM_COPY_OVERLAP, "the two ranges of a copy overlap"),
    LATHE_STATUS(CL_IMAGE_FORMAT_MISMATCH, ""),
    LATHE_STATUS(CL_IMAGE_FORMAT_NOT_SUPPORTED, ""),
    LATHE_STATUS(CL_BUILD_PROGRAM_FAILURE, "the program did not build"),
    LATHE_STATUS(CL_MAP_FAILURE, "memory could not be mapped"),
    LATHE_STATUS(CL_MISALIGNED_SUB_BUFFER_OFFSET, "a slice is misaligned"),
    LATHE_STATUS(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an earlier command failed"),
    LATHE_STATUS(CL_COMPILE_PROGRAM_FAILURE, ""),
    LATHE_STATUS(CL_LINKER_NOT_AVAILABLE, ""),
    LATHE_STATUS(CL_LINK_PROGRAM_FAILURE, ""),
    LATHE_STATUS(CL_DEVICE_PARTITION_FAILED, ""),
    LATHE_STATUS(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, ""),
    LATHE_STATUS(CL_INVALID_VALUE, ""),
    LATHE_STATUS(CL_INVALID_DEVICE_TYPE, ""),
    LATHE_STATUS(CL_INVALID_PLATFORM, ""),
    LATHE_STATUS(CL_INVALID_DEVICE, ""),
    LATHE_STATUS(CL_INVALID_CONTEXT, ""),
    LATHE_STATUS(CL_INVALID_QUEUE_PROPERTIES, ""),
    LATHE_STATUS(CL_INVALID_COMMAND_QUEUE, "the queue is unusable, as it is after a kernel has faulted"),
    LATHE_STATUS(CL_INVALID_HOST_PTR, ""),
    LATHE_STATUS(CL_INVALID_MEM_OBJECT, ""),
    LATHE_STATUS(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, ""),
    LATHE_STATUS(CL_INVALID_IMAGE_SIZE, ""),
    LATHE_STATUS(CL_INVALID_SAMPLER, ""),
    LATHE_STATUS(CL_INVALID_BINARY, "the binary is not for this device and driver"),
    LATHE_STATUS(CL_INVALID_BUILD_OPTIONS, "the compiler does not know one of the options"),
    LATHE_STATUS(CL_INVALID_PROGRAM, ""),
    LATHE_STATUS(CL_INVALID_PROGRAM_EXECUTABLE, ""),
    LATHE_STATUS(CL_INVALID_KERNEL_NAME, ""),
    LATHE_STATUS(CL_INVALID_KERNEL_DEFINITION, ""),
    LATHE_STATUS(CL_INVALID_KERNEL, ""),
    LATHE_STATUS(CL_INVALID_ARG_INDEX, ""),
    LATHE_STATUS(CL_INVALID_ARG_VALUE, ""),
    LATHE_STATUS(CL_INVALID_ARG_SIZE, "an argument has the wrong size"),
    LATHE_STATUS(CL_INVALID_KERNEL_ARGS, ""),
    LATHE_STATUS(CL_INVALID_WORK_DIMENSION, ""),
    LATHE_STATUS(CL_INVALID_WORK_GROUP_SIZE, "the kernel cannot run in groups of that size"),
    LATHE_STATUS(CL_INVALID_WORK_ITEM_SIZE, ""),
    LATHE_STATUS(CL_INVALID_GLOBAL_OFFSET, ""),
    LATHE_STATUS(CL_INVALID_EVENT_WAIT_LIST, ""),
    LATHE_STATUS(CL_INVALID_EVENT, ""),
    LATHE_STATUS(CL_INVALID_OPERATION, ""),
    LATHE_STATUS(CL_INVALID_GL_OBJECT, ""),
    LATHE_STATUS(CL_INVALID_BUFFER_SIZE, "the device cannot allocate a buffer of that size"),
    LATHE_STATUS(CL_INVALID_MIP_LEVEL, ""),
    LATHE_STATUS(CL_INVALID_GLOBAL_WORK_SIZE, ""),
    LATHE_STATUS(CL_INVALID_PROPERTY, ""),
    LATHE_STATUS(CL_INVALID_IMAGE_DESCRIPTOR, ""),
    LATHE_STATUS(CL_INVALID_COMPILER_OPTIONS, ""),
    LATHE_STATUS(CL_INVALID_LINKER_OPTIONS, ""),
    LATHE_STATUS(CL_INVALID_DEVICE_PARTITION_COUNT, ""),
    LATHE_STATUS(CL_INVALID_PIPE_SIZE, ""),
    LATHE_STATUS(CL_INVALID_DEVICE_QUEUE, ""),
    LATHE_STATUS(CL_INVALID_SPEC_ID, ""),
    LATHE_STATUS(CL_MAX_SIZE_RESTRICTION_EXCEEDED, ""),
    LATHE_STATUS(CL_PLATFORM_NOT_FOUND_KHR, "no OpenCL driver is installed"),
    Status{-9999, "NVIDIA_ILLEGAL_ACCESS", "a kernel made an illegal memory access"},
};
#undef LATHE_STATUS

const Status* find_status(cl_int code) {
    const auto* found = std::find_if(statuses.begin(), statuses.end(), [&](const Status& s) { return s.code == code; });
    return found == statuses.end() ? nullptr : found;
}

} // namespace

std::string status_name(cl_int status) {
    const Status* known = find_status(status);
    return known != nullptr ? std::string(known->name) : fmt::format("OpenCL status {}", status);
}

void fail(cl_int status, const char* call) {
    const Status* known = find_status(status);
    const std::string cause(known != nullptr && !known->cause.empty() ? known->cause
                                                                      : "the OpenCL driver refused a call");
    throw Error(ErrorCategory::device, cause, {status, status_name(status), call});
}

} // namespace lathe::opencl
