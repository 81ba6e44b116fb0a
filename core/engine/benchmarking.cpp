#include "benchmarking.hpp"

#include "case_crew.hpp"
#include "fitting.hpp"
#include "hosts.hpp"
#include "tuner.hpp"

#include <lathe/benchmark/result_file.hpp>
#include <lathe/compute/device_host.hpp>
#include <lathe/experiment/peak_store.hpp>

#include <set>

namespace lathe {

CaseMeasurer::CaseMeasurer(const EngineOptions& options, Timeouts timeouts, Spread spread)
    : options_(spread.slurm_jobs > 0 ? EngineOptions{srun_command(spread)} : options),
      slot_(std::make_unique<WorkerSlot>(options_)), timeouts_(timeouts), spread_(std::move(spread)) {}

CaseMeasurer::~CaseMeasurer() = default;

HardwareList CaseMeasurer::devices(const Control& control, const std::vector<std::string>& selectors) {
    if (spread_.slurm_jobs > 0) {
        // The cases go to whichever nodes the jobs get, so their devices are named without one.
        HardwareList list = list_devices(*slot_, {}, control);
        std::ranges::for_each(list.devices, [](Hardware& hardware) { set_host(hardware, {}); });
        return list;
    }
    std::set<std::string> hosts;
    for (const std::string& selector : selectors.empty() ? std::vector<std::string>(1) : selectors) {
        hosts.insert(host_of(selector));
    }
    HardwareList all;
    for (const std::string& host : hosts) {
        const HardwareList list = host.empty() ? Engine(options_).devices(control) : ask_host(host, control).hardware;
        all.devices.insert(all.devices.end(), list.devices.begin(), list.devices.end());
        all.unavailable.insert(all.unavailable.end(), list.unavailable.begin(), list.unavailable.end());
    }
    return all;
}

Project CaseMeasurer::fitted(Project project, const Choices& choices, const Control& control) {
    return needs_fitting(project.parse(), choices) ? fitted_project(std::move(project), choices, options_, control)
                                                   : project;
}

void CaseMeasurer::describe_devices(BenchmarkResult& plan, const Control& control) {
    const PeakStore store(peaks_directory());
    for (BenchmarkDevice& device : plan.devices) {
        Exchange exchange{control, timeouts_};
        auto found =
            slot_->ask({{"kind", "environment"}, {"device", device.hardware.id()}}, exchange).get<BenchmarkDevice>();
        device.host = std::move(found.host);
        device.environment = std::move(found.environment);
        if (const Peaks* peaks = store.find(device.hardware)) {
            device.peaks = *peaks;
        }
    }
}

BenchmarkCase CaseMeasurer::measure(const BenchmarkResult& plan, std::size_t index, const Control& control) {
    try {
        return measure_case(*slot_, plan, index, timeouts_, control,
                            plan.devices.at(plan.cases.at(index).device).hardware.id());
    } catch (const WorkerLost& lost) {
        throw Error(ErrorCategory::framework, lost.what());
    }
}

void CaseMeasurer::measure_all(BenchmarkResult& result, const Control& control, const CaseSink& finished) {
    if (!spread_.twins) {
        std::list<WorkerSlot> slots;
        CaseCrew crew(result, timeouts_, control);
        spread_.slurm_jobs > 0 ? crew.add_job(*slot_) : crew.add_worker(*slot_);
        for (std::uint64_t job = 1; job < spread_.slurm_jobs; ++job) {
            crew.add_job(slots.emplace_back(options_));
        }
        crew.measure({}, finished);
        return;
    }
    // One planned device at a time, since two of them may be one card that two frameworks reach.
    for (std::size_t device = 0; device < result.devices.size() && !control.stop.stop_requested(); ++device) {
        const Hardware& own = result.devices[device].hardware;
        std::list<WorkerSlot> slots;
        CaseCrew crew(result, timeouts_, control);
        crew.add_worker(*slot_);
        for (const Hardware& twin : devices({control.stop}, {own.id()}).devices) {
            const auto is_twin = [&](const BenchmarkDevice& planned) { return planned.hardware.id() == twin.id(); };
            if (alike(twin, own) && std::ranges::none_of(result.devices, is_twin)) {
                crew.add_worker(slots.emplace_back(options_), twin.id());
            }
        }
        crew.measure(device, finished);
    }
}

} // namespace lathe
