#include "cupti_api.hpp"

namespace lathe::cuda {
namespace {

const char* cause_of(CUptiResult status) {
    switch (status) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
        return "the driver keeps hardware counters for administrators; run as one, or load the nvidia kernel module "
               "with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "the host of this virtual GPU does not permit profiling";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
        return "another profiler is attached to this process";
    case CUPTI_ERROR_HARDWARE_BUSY:
        return "another program, such as DCGM or Nsight, is using the GPU's counters";
    case CUPTI_ERROR_NOT_SUPPORTED:
    case CUPTI_ERROR_NOT_INITIALIZED:
        return "CUPTI does not support this GPU, driver or kind of virtual machine";
    default:
        return "CUPTI failed";
    }
}

} // namespace

void check(CUptiResult status, const char* call) {
    if (status == CUPTI_SUCCESS) {
        return;
    }
    const char* name = nullptr;
    const bool named = cuptiGetResultString(status, &name) == CUPTI_SUCCESS && name != nullptr;
    throw Error(ErrorCategory::device, cause_of(status),
                {status, named ? name : "CUPTI status " + std::to_string(status), call});
}

} // namespace lathe::cuda
