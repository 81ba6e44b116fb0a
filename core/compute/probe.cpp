#include "probe.hpp"

#include "module_loader.hpp"

#include <lathe/profiler/device_log.hpp>

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace lathe {
namespace {

/// Null for a framework that needs none. Throws a device Error when it has one that does not load.
Probe* probe_of(const Device& device) {
    const std::string& framework = device.hardware().framework;
    const detail::LoadedModule* module = detail::load_module("probe-" + framework + ".so");
    if (module != nullptr && !module->failure.empty()) {
        throw Error(ErrorCategory::device, "the profiling library did not load: " + module->failure);
    }
    if (module == nullptr && framework == "cuda") {
        throw Error(ErrorCategory::device, "this Lathe was built without CUPTI 12.8 or later");
    }
    return module != nullptr ? module->contribution.probe.get() : nullptr;
}

} // namespace

CounterReadings read_counters(const Device& device, const std::function<void()>& prepare,
                              const std::function<void()>& work) {
    if (Recorder::active()) {
        throw std::logic_error("counters cannot be read while a recorder is active; stop it first");
    }
    Probe* probe = probe_of(device);
    if (probe == nullptr) {
        throw Error(ErrorCategory::device,
                    fmt::format("{} offers no hardware counters; they are read on CUDA devices", device.id()));
    }
    return probe->read_counters(device, prepare, work);
}

void detail::follow(const Device& device) {
    const std::uint64_t recording = recording_number();
    if (recording == 0) {
        return;
    }
    thread_local std::pair<std::uint64_t, const driver::Device*> followed;
    const decltype(followed) wanted{recording, &device.driver()};
    if (std::exchange(followed, wanted) == wanted || recording_info().probes == Probes::off) {
        return;
    }
    try {
        if (Probe* probe = probe_of(device)) {
            probe->trace(device);
        }
    } catch (const Error& error) {
        add_trace_note(fmt::format("The work of {} is missing: {}.", device.id(), error.what()));
    }
}

} // namespace lathe
