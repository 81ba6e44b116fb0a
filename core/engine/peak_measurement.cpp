#include "peak_measurement.hpp"

#include "worker_slot.hpp"

#include <lathe/experiment/peak_store.hpp>

#include <algorithm>

namespace lathe {

Peaks measure_peaks(const Hardware& hardware, const Control& control, const EngineOptions& options) {
    if (!has_peaks(hardware)) {
        throw Error(ErrorCategory::device, "the times of " + hardware.id() + " are no processor's, so it has no peaks");
    }
    WorkerSlot slot(options);
    Exchange exchange{control};
    Peaks peaks = decode_peaks(slot.ask({{"kind", "peaks"}, {"device", hardware.id()}}, exchange).get<std::string>());
    if (std::none_of(peaks.figures.begin(), peaks.figures.end(),
                     [](const auto& entry) { return entry.second.value.has_value(); })) {
        throw Error(ErrorCategory::device, peaks.figures[Peak::memory].note);
    }
    return peaks;
}

} // namespace lathe
