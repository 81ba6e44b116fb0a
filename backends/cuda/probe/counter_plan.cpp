#include "counter_plan.hpp"

#include "cupti_api.hpp"

#include <cupti_profiler_host.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace lathe::cuda {
namespace {

struct Formula {
    const char* counter;
    const char* metric;
    const char* over = nullptr; ///< A metric to divide by.
    double factor = 1;
};

/// A counter has a second row where chips name its metric differently.
constexpr auto formulas = std::to_array<Formula>({
    {"dram_read_bytes", "dram__bytes_read.sum"},
    {"dram_read_bytes", "dram__bytes_op_read.sum"},
    {"dram_write_bytes", "dram__bytes_write.sum"},
    {"dram_write_bytes", "dram__bytes_op_write.sum"},
    {"l2_bytes", "lts__t_sectors.sum", nullptr, 32},
    {"l2_hit_rate", "lts__t_sector_hit_rate.ratio"},
    {"l1_hit_rate", "l1tex__t_sectors_lookup_hit.sum", "l1tex__t_sectors.sum"},
    {"achieved_occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active", nullptr, 0.01},
    {"load_sectors_per_request", "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
     "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"},
    {"store_sectors_per_request", "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
     "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum"},
    {"bank_conflicts", "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"},
});

std::shared_ptr<CUpti_Profiler_Host_Object> make_host(const std::string& chip,
                                                      std::span<const std::uint8_t> availability) {
    CUpti_Profiler_Host_Initialize_Params made{.structSize = CUpti_Profiler_Host_Initialize_Params_STRUCT_SIZE,
                                               .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
                                               .pChipName = chip.c_str(),
                                               .pCounterAvailabilityImage = availability.data()};
    LATHE_CUPTI(cuptiProfilerHostInitialize, &made);
    return {made.pHostObject, [](CUpti_Profiler_Host_Object* host) {
                CUpti_Profiler_Host_Deinitialize_Params ended{
                    .structSize = CUpti_Profiler_Host_Deinitialize_Params_STRUCT_SIZE, .pHostObject = host};
                cuptiProfilerHostDeinitialize(&ended);
            }};
}

bool has_metric(CUpti_Profiler_Host_Object* host, const char* metric) {
    CUpti_Profiler_Host_GetMetricProperties_Params asked{.structSize =
                                                             CUpti_Profiler_Host_GetMetricProperties_Params_STRUCT_SIZE,
                                                         .pHostObject = host,
                                                         .pMetricName = metric};
    return cuptiProfilerHostGetMetricProperties(&asked) == CUPTI_SUCCESS;
}

} // namespace

CounterPlan::CounterPlan(const std::string& chip, std::span<const std::uint8_t> availability)
    : host_(make_host(chip, availability)) {
    for (const Formula& formula : formulas) {
        for (const char* metric : {formula.metric, formula.over}) {
            if (metric != nullptr && has_metric(host_.get(), metric)) {
                metrics_.push_back(metric);
            }
        }
    }
    CUpti_Profiler_Host_ConfigAddMetrics_Params added{.structSize =
                                                          CUpti_Profiler_Host_ConfigAddMetrics_Params_STRUCT_SIZE,
                                                      .pHostObject = host_.get(),
                                                      .ppMetricNames = metrics_.data(),
                                                      .numMetrics = metrics_.size()};
    LATHE_CUPTI(cuptiProfilerHostConfigAddMetrics, &added);

    CUpti_Profiler_Host_GetConfigImageSize_Params size{
        .structSize = CUpti_Profiler_Host_GetConfigImageSize_Params_STRUCT_SIZE, .pHostObject = host_.get()};
    LATHE_CUPTI(cuptiProfilerHostGetConfigImageSize, &size);
    configuration_.resize(size.configImageSize);
    CUpti_Profiler_Host_GetConfigImage_Params image{.structSize = CUpti_Profiler_Host_GetConfigImage_Params_STRUCT_SIZE,
                                                    .pHostObject = host_.get(),
                                                    .configImageSize = configuration_.size(),
                                                    .pConfigImage = configuration_.data()};
    LATHE_CUPTI(cuptiProfilerHostGetConfigImage, &image);
}

std::map<std::string, double> CounterPlan::evaluate(std::span<const std::uint8_t> data, std::size_t kernel) const {
    std::vector<const char*> names = metrics_;
    std::vector<double> values(names.size());
    CUpti_Profiler_Host_EvaluateToGpuValues_Params asked{.structSize =
                                                             CUpti_Profiler_Host_EvaluateToGpuValues_Params_STRUCT_SIZE,
                                                         .pHostObject = host_.get(),
                                                         .pCounterDataImage = data.data(),
                                                         .counterDataImageSize = data.size(),
                                                         .rangeIndex = kernel,
                                                         .ppMetricNames = names.data(),
                                                         .numMetrics = names.size(),
                                                         .pMetricValues = values.data()};
    LATHE_CUPTI(cuptiProfilerHostEvaluateToGpuValues, &asked);
    std::map<std::string_view, double> by_name;
    for (std::size_t index = 0; index < names.size(); ++index) {
        by_name[names[index]] = values[index];
    }
    return counters_from(by_name);
}

std::map<std::string, double> counters_from(const std::map<std::string_view, double>& metrics) {
    std::map<std::string, double> counters;
    for (const Formula& formula : formulas) {
        if (!metrics.contains(formula.metric) || (formula.over != nullptr && !metrics.contains(formula.over))) {
            continue;
        }
        const double divisor = formula.over != nullptr ? metrics.at(formula.over) : 1;
        // A metric that was not collected is NaN.
        if (const double value = metrics.at(formula.metric); std::isfinite(value) && divisor > 0) {
            counters.emplace(formula.counter, formula.factor * value / divisor);
        }
    }
    return counters;
}

} // namespace lathe::cuda
