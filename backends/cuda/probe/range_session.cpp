#include "range_session.hpp"

#include "cupti_api.hpp"

#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>

namespace lathe::cuda {
namespace {

CUcontext context_of(const Device& device) {
    return static_cast<CUcontext>(device.driver().handle());
}

CounterPlan plan_for(const Device& device) {
    device.driver().activate();
    CUpti_Profiler_Initialize_Params initialized{.structSize = CUpti_Profiler_Initialize_Params_STRUCT_SIZE};
    LATHE_CUPTI(cuptiProfilerInitialize, &initialized);
    CUpti_Device_GetChipName_Params chip{.structSize = CUpti_Device_GetChipName_Params_STRUCT_SIZE,
                                         .deviceIndex = device.hardware().index};
    LATHE_CUPTI(cuptiDeviceGetChipName, &chip);

    // The first call gives the size.
    CUpti_Profiler_GetCounterAvailability_Params asked{
        .structSize = CUpti_Profiler_GetCounterAvailability_Params_STRUCT_SIZE, .ctx = context_of(device)};
    LATHE_CUPTI(cuptiProfilerGetCounterAvailability, &asked);
    std::vector<std::uint8_t> availability(asked.counterAvailabilityImageSize);
    asked.pCounterAvailabilityImage = availability.data();
    LATHE_CUPTI(cuptiProfilerGetCounterAvailability, &asked);
    return {chip.pChipName, availability};
}

std::shared_ptr<CUpti_RangeProfiler_Object> enable_profiler(const Device& device) {
    CUpti_RangeProfiler_Enable_Params enabled{.structSize = CUpti_RangeProfiler_Enable_Params_STRUCT_SIZE,
                                              .ctx = context_of(device)};
    LATHE_CUPTI(cuptiRangeProfilerEnable, &enabled);
    return {enabled.pRangeProfilerObject, [](CUpti_RangeProfiler_Object* profiler) {
                CUpti_RangeProfiler_Disable_Params disabled{
                    .structSize = CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE, .pRangeProfilerObject = profiler};
                cuptiRangeProfilerDisable(&disabled);
            }};
}

} // namespace

RangeSession::RangeSession(const Device& device, std::size_t most_kernels)
    : plan_(plan_for(device)), profiler_(enable_profiler(device)) {
    std::vector<const char*> metrics = plan_.metrics();
    CUpti_RangeProfiler_GetCounterDataSize_Params size{
        .structSize = CUpti_RangeProfiler_GetCounterDataSize_Params_STRUCT_SIZE,
        .pRangeProfilerObject = profiler_.get(),
        .pMetricNames = metrics.data(),
        .numMetrics = metrics.size(),
        .maxNumOfRanges = most_kernels,
        .maxNumRangeTreeNodes = static_cast<std::uint32_t>(most_kernels)};
    LATHE_CUPTI(cuptiRangeProfilerGetCounterDataSize, &size);
    data_.resize(size.counterDataSize);
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params image{
        .structSize = CUpti_RangeProfiler_CounterDataImage_Initialize_Params_STRUCT_SIZE,
        .pRangeProfilerObject = profiler_.get(),
        .counterDataSize = data_.size(),
        .pCounterData = data_.data()};
    LATHE_CUPTI(cuptiRangeProfilerCounterDataImageInitialize, &image);

    CUpti_RangeProfiler_SetConfig_Params configuration{.structSize = CUpti_RangeProfiler_SetConfig_Params_STRUCT_SIZE,
                                                       .pRangeProfilerObject = profiler_.get(),
                                                       .configSize = plan_.configuration().size(),
                                                       .pConfig = plan_.configuration().data(),
                                                       .counterDataImageSize = data_.size(),
                                                       .pCounterDataImage = data_.data(),
                                                       .range = CUPTI_AutoRange,
                                                       .replayMode = CUPTI_KernelReplay,
                                                       .maxRangesPerPass = most_kernels,
                                                       .numNestingLevels = 1,
                                                       .minNestingLevel = 1,
                                                       .passIndex = 0,
                                                       .targetNestingLevel = 1};
    LATHE_CUPTI(cuptiRangeProfilerSetConfig, &configuration);
}

bool RangeSession::count(const std::function<void()>& work) {
    CUpti_RangeProfiler_Start_Params start{.structSize = CUpti_RangeProfiler_Start_Params_STRUCT_SIZE,
                                           .pRangeProfilerObject = profiler_.get()};
    LATHE_CUPTI(cuptiRangeProfilerStart, &start);
    work();
    CUpti_RangeProfiler_Stop_Params stop{.structSize = CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE,
                                         .pRangeProfilerObject = profiler_.get()};
    LATHE_CUPTI(cuptiRangeProfilerStop, &stop);
    return stop.isAllPassSubmitted != 0;
}

std::vector<std::map<std::string, double>> RangeSession::results() {
    CUpti_RangeProfiler_DecodeData_Params decoded{.structSize = CUpti_RangeProfiler_DecodeData_Params_STRUCT_SIZE,
                                                  .pRangeProfilerObject = profiler_.get()};
    LATHE_CUPTI(cuptiRangeProfilerDecodeData, &decoded);
    CUpti_RangeProfiler_GetCounterDataInfo_Params info{.structSize =
                                                           CUpti_RangeProfiler_GetCounterDataInfo_Params_STRUCT_SIZE,
                                                       .pCounterDataImage = data_.data(),
                                                       .counterDataImageSize = data_.size()};
    LATHE_CUPTI(cuptiRangeProfilerGetCounterDataInfo, &info);
    std::vector<std::map<std::string, double>> kernels(info.numTotalRanges);
    for (std::size_t index = 0; index < kernels.size(); ++index) {
        kernels[index] = plan_.evaluate(data_, index);
    }
    return kernels;
}

} // namespace lathe::cuda
