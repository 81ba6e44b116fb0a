// The cards of the Devices mode: for a processor, for a framework that is unavailable, and for a host.
#pragma once

#include <lathe/compute/hardware.hpp>

class QButtonGroup;
class QWidget;

namespace lathe::ui {

class Hosts;

/// Indices into `devices`, grouped by processor.
[[nodiscard]] std::vector<std::vector<std::size_t>> groupByProcessor(const std::vector<Hardware>& devices);

/// Each of `views` gets a badge, which joins `badges` with its index as its id.
[[nodiscard]] QWidget* makeProcessorCard(const std::vector<Hardware>& devices, const std::vector<std::size_t>& views,
                                         QButtonGroup& badges);
[[nodiscard]] QWidget* makeUnavailableCard(const Unavailable& framework);
/// A host's name, its buttons, and whatever keeps it from being used.
[[nodiscard]] QWidget* makeHostHeader(Hosts& hosts, const std::string& name);

} // namespace lathe::ui
