#include "limit_charts.hpp"

#include "../look/icons.hpp"
#include "../state/strings.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/explanation.hpp>

#include <QRegularExpression>

#include <algorithm>
#include <cmath>

namespace lathe::ui {
namespace {

using Style = XyChart::Series::Style;

/// "2 G" for "2.00 G": a tick is a round number.
QString asTick(const std::string& text) {
    static const QRegularExpression zeros(R"(\.0+(?= |$))");
    return toQt(text).remove(zeros).trimmed();
}

QString nameOf(const std::string& id) {
    return id.ends_with(":0") ? frameworkName(id) : frameworkName(id) + " " + toQt(id.substr(id.find(':') + 1));
}

QString roofLabel(Peak peak, double value) {
    return toQt(info_of(peak).key).replace('_', ' ') + ": " + toQt(format_peak(peak, value));
}

void addLine(XyChart& chart, const DeviceRoofs& device, Style style, std::vector<XyChart::Point> points) {
    for (XyChart::Point& point : points) {
        point.label = device.detailed ? point.label : QString();
    }
    chart.series.push_back({.name = style != Style::curve   ? QString()
                                    : device.name.isEmpty() ? nameOf(device.id)
                                                            : device.name,
                            .style = style,
                            .points = std::move(points),
                            .colour = deviceColour(device.id)});
}

void addMarks(XyChart& chart, const std::vector<WorkMark>& marks,
              const std::function<QPointF(const Workload&)>& place) {
    for (std::size_t index = 0; index < marks.size(); ++index) {
        if (const QPointF point = place(marks[index].work); point.x() > 0 && point.y() > 0) {
            chart.series.push_back({.style = Style::marks,
                                    .points = {{point.x(), point.y(), index, marks[index].label}},
                                    .colour = deviceColour(marks[index].device)});
        }
    }
}

double intensityOf(const Workload& work) {
    return work.bytes > 0 ? work.flops / work.bytes : 0;
}

void addRoofs(XyChart& chart, const DeviceRoofs& device, const std::vector<WorkMark>& marks, double left,
              double right) {
    const std::optional<double> memory = device.peaks[Peak::memory];
    const std::optional<double> top = device.peaks[device.arithmetic];
    if (!memory || !top) {
        return;
    }
    // Among the marks, the roof of an arithmetic that none of them uses would pass for their limit.
    const auto belongs = [&](Peak peak, double rate) {
        return marks.empty() || rate > 1.5 * *top || std::any_of(marks.begin(), marks.end(), [&](const WorkMark& mark) {
                   return mark.device == device.id && mark.work.arithmetic == peak;
               });
    };
    double highest = *top;
    for (const auto& [peak, figure] : device.peaks.figures) {
        if (device.detailed && figure.value && peak != device.arithmetic && info_of(peak).unit == "FLOP/s" &&
            belongs(peak, *figure.value)) {
            const double rate = *figure.value;
            highest = std::max(highest, rate);
            addLine(chart, device, Style::dashes, {{rate / *memory, rate}, {right, rate, {}, roofLabel(peak, rate)}});
        }
    }
    const double ridge = *top / *memory;
    if (highest > *top) {
        addLine(chart, device, Style::dashes, {{ridge, *top}, {highest / *memory, highest}});
    }
    if (const double cache = device.cacheBandwidth; cache > 0) {
        const double middle = std::sqrt(left * *top / cache);
        addLine(chart, device, Style::dashes,
                {{left, left * cache},
                 {middle, middle * cache, {}, Tr::tr("cache: %1").arg(toQt(format_rate(cache, "B/s")))},
                 {*top / cache, *top},
                 {ridge, *top}});
    }
    const double middle = std::sqrt(left * ridge);
    addLine(chart, device, Style::curve,
            {{left, left * *memory},
             {middle, middle * *memory, {}, roofLabel(Peak::memory, *memory)},
             {ridge, *top},
             {right, *top, {}, roofLabel(device.arithmetic, *top)}});
}

} // namespace

Axis rateAxis(const char* unit) {
    return {.title = unit, .logarithmic = true, .label = [](double value) { return asTick(format_rate(value, "")); }};
}

std::shared_ptr<XyChart> rooflineChart(const std::vector<DeviceRoofs>& devices, const std::vector<WorkMark>& marks) {
    auto chart = std::make_shared<XyChart>();
    chart->x = {.title = Tr::tr("Operations per byte"), .logarithmic = true};
    chart->y = rateAxis("FLOP/s");
    double left = 0.1;
    double right = 10;
    for (const DeviceRoofs& device : devices) {
        const double memory = device.peaks[Peak::memory].value_or(0);
        for (const auto& [peak, figure] : device.peaks.figures) {
            if (memory > 0 && figure.value && info_of(peak).unit == "FLOP/s") {
                left = std::min(left, *figure.value / std::max(memory, device.cacheBandwidth) / 4);
                right = std::max(right, *figure.value / memory * 20);
            }
        }
    }
    for (const WorkMark& mark : marks) {
        if (const double intensity = intensityOf(mark.work); intensity > 0) {
            left = std::min(left, intensity / 2);
            right = std::max(right, intensity * 2);
        }
    }
    for (const DeviceRoofs& device : devices) {
        addRoofs(*chart, device, marks, left, right);
    }
    addMarks(*chart, marks,
             [](const Workload& work) { return QPointF(intensityOf(work), 1e3 * work.flops / work.milliseconds); });
    return chart->series.empty() ? nullptr : chart;
}

std::shared_ptr<XyChart> bandwidthChart(const std::vector<DeviceRoofs>& devices, const std::vector<WorkMark>& marks) {
    auto chart = std::make_shared<XyChart>();
    chart->x = {.title = Tr::tr("Size of the data"), .logarithmic = true, .label = [](double bytes) {
                    return asTick(format_bytes(static_cast<std::uint64_t>(bytes)));
                }};
    chart->y = rateAxis("B/s");
    Scale sizes(true);
    for (const WorkMark& mark : marks) {
        sizes.include(std::min(mark.work.footprint, 1e18));
    }
    for (const DeviceRoofs& device : devices) {
        for (const BandwidthSample& sample : device.peaks.bandwidths) {
            sizes.include(std::min(sample.bytes, 1e18));
        }
    }
    if (sizes.empty()) {
        return nullptr;
    }
    for (int power = static_cast<int>(std::log2(std::max(sizes.low(), 1.0))) / 2;
         std::pow(4.0, power - 1) < sizes.high() || chart->x.ticks.size() < 2; ++power) {
        chart->x.ticks.push_back(std::pow(4.0, power));
    }
    for (const DeviceRoofs& device : devices) {
        if (const std::optional<double> memory = device.peaks[Peak::memory]) {
            addLine(*chart, device, Style::dashes,
                    {{chart->x.ticks.front(), *memory, {}, roofLabel(Peak::memory, *memory)},
                     {chart->x.ticks.back(), *memory}});
        }
        std::vector<XyChart::Point> points;
        points.reserve(device.peaks.bandwidths.size());
        for (const BandwidthSample& sample : device.peaks.bandwidths) {
            points.push_back({sample.bytes, sample.per_second});
        }
        addLine(*chart, device, Style::curve, std::move(points));
    }
    addMarks(*chart, marks,
             [](const Workload& work) { return QPointF(work.footprint, 1e3 * work.bytes / work.milliseconds); });
    return chart;
}

std::shared_ptr<XyChart> occupancyChart(const Multiprocessor& processor, const GroupNeeds& needs,
                                        std::size_t largestGroup) {
    auto chart = std::make_shared<XyChart>();
    chart->x = {.title = Tr::tr("Items in a group"), .ticks = {0, 128, 256, 384, 512, 640, 768, 896, 1024}};
    chart->y = {.title = Tr::tr("Theoretical occupancy"),
                .label = [](double share) { return toQt(format_share(share)); },
                .ticks = {0, 0.25, 0.5, 0.75, 1}};
    const auto pointAt = [&](std::size_t items) {
        const double share = theoretical_occupancy(processor, {items, needs.registers, needs.local_bytes}).share;
        return XyChart::Point{static_cast<double>(items), share, items};
    };
    XyChart::Series curve{.name = largestGroup < Multiprocessor::max_group_size
                                      ? Tr::tr("As compiled, which allows groups of up to %1").arg(largestGroup)
                                      : Tr::tr("With the same registers and local memory"),
                          .style = Style::curve};
    for (std::size_t items = Multiprocessor::warp_size; items <= largestGroup; items += Multiprocessor::warp_size) {
        curve.points.push_back(pointAt(items));
    }
    chart->series.push_back(std::move(curve));
    if (needs.items > 0) {
        chart->series.push_back({Tr::tr("This run"), Style::marks, Tone::warning, {pointAt(needs.items)}});
    }
    return chart;
}

} // namespace lathe::ui
