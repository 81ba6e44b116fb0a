// The half of CUDA's counters that needs no GPU.
#include "../../backends/cuda/probe/counter_plan.hpp"
#include "support/errors.hpp"

#include <cmath>

namespace lathe::cuda {
namespace {

#ifdef __SANITIZE_ADDRESS__
#define SKIP_IF_SANITIZED() GTEST_SKIP() << "CUPTI loads its metrics with RTLD_DEEPBIND, which AddressSanitizer refuses"
#else
#define SKIP_IF_SANITIZED() static_cast<void>(0)
#endif

TEST(CounterPlan, FindsEveryCounterFromTuringToBlackwell) {
    SKIP_IF_SANITIZED();
    for (const char* chip : {"TU104", "GA100", "AD102", "GH100", "GB202"}) {
        const CounterPlan plan(chip, {});
        EXPECT_FALSE(plan.configuration().empty()) << chip;
        std::map<std::string_view, double> metrics;
        for (const char* metric : plan.metrics()) {
            metrics[metric] = 1;
        }
        const auto counters = counters_from(metrics);
        EXPECT_EQ(counters.size(), counter_table().size()) << chip;
        for (const CounterInfo& counter : counter_table()) {
            EXPECT_TRUE(counters.contains(std::string(counter.key))) << chip << " " << counter.key;
        }
    }
}

TEST(CounterPlan, AnUnknownChipIsAnErrorWithCuptisName) {
    SKIP_IF_SANITIZED();
    EXPECT_REFUSED(CounterPlan("XY999", {}), "CUPTI_ERROR_");
}

TEST(CounterPlan, LeavesOutWhatWasNotMeasured) {
    const auto counters = counters_from({{"dram__bytes_read.sum", std::nan("")},
                                         {"dram__bytes_write.sum", 0},
                                         {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", 0},
                                         {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum", 0},
                                         {"l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum", 64},
                                         {"l1tex__t_requests_pipe_lsu_mem_global_op_st.sum", 4}});
    EXPECT_EQ(counters, (std::map<std::string, double>{{"dram_write_bytes", 0}, {"store_sectors_per_request", 16}}));
}

} // namespace
} // namespace lathe::cuda
