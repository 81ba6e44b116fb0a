// The charts of peaks, and of work that is held against them. They need no widget.
#pragma once

#include "../charts/xy_chart.hpp"

#include <lathe/profiler/occupancy.hpp>
#include <lathe/profiler/roofline.hpp>

#include <memory>

namespace lathe::ui {

struct DeviceRoofs {
    std::string id;
    Peaks peaks;
    Peak arithmetic = Peak::f32; ///< The roof that is drawn in full.
    bool detailed = false;       ///< Whether its other roofs are drawn too, and all have their figures.
    double cacheBandwidth = 0;   ///< One more slope, for work that fits in a cache; 0 for none.
    QString name;                ///< For the legend, in place of its framework's.
};

struct WorkMark {
    std::string device;
    Workload work;
    QString label;
};

/// Logarithmic, with ticks such as "2 G".
[[nodiscard]] Axis rateAxis(const char* unit);

/// FLOP/s over operations per byte. Marks that lack either are left out. A mark's item is its index. With marks, the
/// other roofs are those that one of them uses, and those far above.
[[nodiscard]] std::shared_ptr<XyChart> rooflineChart(const std::vector<DeviceRoofs>& devices,
                                                     const std::vector<WorkMark>& marks = {});
/// Bandwidth over the size of the data, which has a place for work without arithmetic too.
[[nodiscard]] std::shared_ptr<XyChart> bandwidthChart(const std::vector<DeviceRoofs>& devices,
                                                      const std::vector<WorkMark>& marks = {});
/// Occupancy over the group size, up to `largestGroup`, with a mark at `needs.items`. An item is a group size.
[[nodiscard]] std::shared_ptr<XyChart> occupancyChart(const Multiprocessor& processor, const GroupNeeds& needs,
                                                      std::size_t largestGroup);

} // namespace lathe::ui
