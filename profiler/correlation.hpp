// Makes one trace of the host's events and the devices' work.
#pragma once

#include "device_log.hpp"

namespace lathe::detail {

/// `trace` holds the host's events in the order in which they ended, with times as now_ns() counts them and os_thread()
/// numbers. An event whose track is not the host's was also a device's work.
/// Adds `work`, ties it to its calls, numbers calls, threads and queues, and counts all times from `origin_ns`.
void correlate(Trace& trace, std::vector<DeviceWork> work, std::int64_t origin_ns);

} // namespace lathe::detail
