// CUDA's probe: traces and counters through CUPTI.
#include "activity_log.hpp"
#include "range_session.hpp"

#include <lathe/compute/module.hpp>
#include <lathe/compute/probe.hpp>

#include <algorithm>

namespace lathe::cuda {
namespace {

/// The Range Profiler only numbers the kernels, so their names come from a traced pass.
std::vector<std::string> kernels_launched(const Device& device, const std::function<void()>& work) {
    constexpr std::size_t capacity = 1'000'000;
    ActivityLog log({capacity, Probes::serial});
    log.include(device);
    work();
    DeviceRecords records;
    log.collect(records);
    std::erase_if(records.work, [&](const DeviceWork& piece) {
        return piece.event.track != Track::compute || piece.event.device != device.id();
    });
    std::stable_sort(records.work.begin(), records.work.end(), [](const DeviceWork& left, const DeviceWork& right) {
        return left.event.call < right.event.call;
    });
    std::vector<std::string> names(records.work.size());
    std::transform(records.work.begin(), records.work.end(), names.begin(),
                   [](const DeviceWork& piece) { return piece.event.name; });
    return names;
}

class CuptiProbe final : public Probe {
public:
    void trace(const Device& device) override {
        const std::scoped_lock lock(mutex_);
        std::shared_ptr<ActivityLog> log = log_.lock();
        if (!log) {
            const Span span(Activity::range, "attach CUPTI");
            device.driver().activate();
            log_ = log = std::make_shared<ActivityLog>(recording_info());
            add_device_log(log);
        }
        log->include(device);
    }

    [[nodiscard]] CounterReadings read_counters(const Device& device, const std::function<void()>& prepare,
                                                const std::function<void()>& work) override {
        prepare();
        const std::vector<std::string> names = kernels_launched(device, work);
        CounterReadings readings{.launched = names.size()};
        if (names.empty()) {
            return readings;
        }

        prepare();
        RangeSession session(device, most_counted_kernels);
        constexpr int most_passes = 64;
        for (int pass = 1; !session.count(work); ++pass) {
            if (pass == most_passes) {
                throw Error(ErrorCategory::device, "CUPTI asked for one pass after another, and gave no counters");
            }
            prepare();
        }
        auto counted = session.results();
        if (counted.size() != std::min(names.size(), most_counted_kernels)) {
            throw Error(ErrorCategory::device, "CUPTI counted " + std::to_string(counted.size()) + " kernels where " +
                                                   std::to_string(names.size()) + " were launched");
        }
        for (auto& values : counted) {
            readings.kernels.push_back({names[readings.kernels.size()], std::move(values)});
        }
        return readings;
    }

private:
    std::mutex mutex_;
    std::weak_ptr<ActivityLog> log_;
};

void contribute(Contribution& contribution) {
    contribution.probe = std::make_shared<CuptiProbe>();
}

} // namespace
} // namespace lathe::cuda

LATHE_MODULE(lathe::cuda::contribute)
