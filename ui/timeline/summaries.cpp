#include "summaries.hpp"

#include "../charts/histogram.hpp"
#include "../charts/share_chart.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "event_style.hpp"

#include <lathe/base/units.hpp>

#include <cmath>

namespace lathe::ui {
namespace {

constexpr std::size_t mostRows = 500;
constexpr std::size_t mostBars = 24;
constexpr std::size_t mostLinks = 20;

QString duration(std::int64_t ns) {
    return durationText(static_cast<double>(ns));
}

/// A call's time is its own, or each would count again in every call around it.
double chartedTime(const Timeline& timeline, const Totals::OfKind& total) {
    return timeline.kinds()[total.kind].track == Track::host ? total.own_time : total.time;
}

QString bytesText(double bytes) {
    return toQt(format_bytes(static_cast<std::uint64_t>(std::min(bytes, 1e19))));
}

} // namespace

EventFacts factsOf(const Timeline& timeline, EventId event) {
    const Timeline::Event& facts = timeline.events()[event];
    const Timeline::Kind& kind = timeline.kind_of(event);
    const Timeline::Lane& lane = timeline.lanes()[timeline.rows()[timeline.row_of(event)].lane];
    EventFacts made;
    const auto add = [&](const QString& name, const QString& value, EventId link = no_event) {
        made.rows.push_back({{name, Tone::muted}, {value, link == no_event ? Tone::text : Tone::accent}});
        made.links.push_back(link);
    };
    const auto moment = [&](const QString& name, std::int64_t time, bool beforeStart) {
        if (time != Timeline::Queuing::unknown) {
            const QString text = momentText(static_cast<double>(time), 1, static_cast<double>(facts.time.end));
            add(name, beforeStart ? text + "   " +
                                        Tr::tr("%1 earlier", "A length of time").arg(duration(facts.time.start - time))
                                  : text);
        }
    };

    add(Tr::tr("Duration"), duration(facts.time.length()));
    if (facts.bytes > 0) {
        // The host's call may return long before the copy ends.
        const bool timed = kind.track != Track::host && facts.time.length() > 0;
        add(Tr::tr("Bytes"), toQt(format_bytes(facts.bytes)));
        if (timed) {
            add(Tr::tr("Rate"),
                toQt(format_rate(static_cast<double>(facts.bytes) * 1e9 / static_cast<double>(facts.time.length()),
                                 "B/s")));
        }
    }
    const bool own = kind.category == to_string(kind.activity);
    const bool inherits = own && timeline.detail(event).empty() && facts.cause != no_event;
    const QString detail = toQt(timeline.detail(inherits ? facts.cause : event));
    if (own && !detail.isEmpty()) {
        add(kind.activity == Activity::transfer ? Tr::tr("Needed for")
            : kind.activity == Activity::op     ? Tr::tr("Implementation")
                                                : Tr::tr("Detail"),
            detail);
    }
    if (facts.cause != no_event) {
        add(kind.track == Track::host ? Tr::tr("Follows from") : Tr::tr("Enqueued by"),
            shortName(timeline.kind_of(facts.cause)), facts.cause);
    }
    const std::span<const EventId> effects = timeline.effects(event);
    for (const EventId effect : effects.first(std::min(effects.size(), mostLinks))) {
        const Timeline::Kind& other = timeline.kind_of(effect);
        add(other.track == Track::host ? Tr::tr("Leads to") : Tr::tr("Enqueued"), shortName(other), effect);
    }
    if (effects.size() > mostLinks) {
        add({}, Tr::tr("and %1 more").arg(toQt(format_count(effects.size() - mostLinks))));
    }
    moment(Tr::tr("Queued"), timeline.queuing(event).queued, true);
    moment(Tr::tr("Submitted"), timeline.queuing(event).submitted, true);
    moment(Tr::tr("Start"), facts.time.start, false);
    moment(Tr::tr("End"), facts.time.end, false);
    add(Tr::tr("Lane"), toQt(timeline.groups()[lane.group].name) + "  ·  " + toQt(lane.name));
    if (!kind.category.empty()) {
        add(Tr::tr("Kind"), toQt(kind.category) + (kind.track == Track::host && !kind.device.empty()
                                                       ? ' ' + Tr::tr("for %1").arg(toQt(kind.device))
                                                       : ""));
    }
    for (const QString& line : own ? QStringList() : detail.split('\n', Qt::SkipEmptyParts)) {
        add(line.section(": ", 0, 0).left(28), line.section(": ", 1));
    }
    return made;
}

std::vector<TableColumn> totalColumns() {
    return {
        {Tr::tr("NAME")}, {Tr::tr("WHERE")}, {Tr::tr("COUNT"), true}, {Tr::tr("TIME"), true}, {Tr::tr("BYTES"), true}};
}

std::vector<TableRow> totalRows(const Timeline& timeline, const Totals& totals) {
    std::vector<TableRow> rows;
    rows.reserve(std::min(totals.kinds.size(), mostRows));
    for (const Totals::OfKind& total : std::span(totals.kinds).first(std::min(totals.kinds.size(), mostRows))) {
        const Timeline::Kind& kind = timeline.kinds()[total.kind];
        const QString target =
            kind.track == Track::host && !kind.device.empty() ? ' ' + Tr::tr("for %1").arg(toQt(kind.device)) : "";
        rows.push_back(
            {{shortName(kind), Tone::text, {}, toQt(kind.name) + "\n" + toQt(kind.category) + target},
             {placeOf(kind), Tone::muted},
             {toQt(format_count(total.count))},
             {durationText(total.time),
              Tone::text,
              {},
              Tr::tr("%1 each\n%2 without the events nested in them")
                  .arg(durationText(total.time / static_cast<double>(total.count)), durationText(total.own_time))},
             {total.bytes > 0 ? bytesText(total.bytes) : "", Tone::muted}});
        if (!kind.device.empty()) {
            rows.back()[1].icon = deviceIcon(kind.device);
        }
    }
    return rows;
}

bool hasDeviceWork(const Timeline& timeline) {
    return std::any_of(timeline.lanes().begin(), timeline.lanes().end(),
                       [](const Timeline::Lane& lane) { return lane.track != Track::host; });
}

std::vector<std::size_t> kernelsOf(const Timeline& timeline, const Totals& totals) {
    const bool onDevices = hasDeviceWork(timeline);
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index < totals.kinds.size(); ++index) {
        const Timeline::Kind& kind = timeline.kinds()[totals.kinds[index].kind];
        if ((kind.activity == Activity::launch || kind.activity == Activity::op) &&
            (!onDevices || kind.track == Track::compute)) {
            found.push_back(index);
        }
    }
    std::stable_sort(found.begin(), found.end(), [&](std::size_t a, std::size_t b) {
        return chartedTime(timeline, totals.kinds[a]) > chartedTime(timeline, totals.kinds[b]);
    });
    return found;
}

std::shared_ptr<const Chart> kernelChart(const Timeline& timeline, const Totals& totals) {
    const std::vector<std::size_t> kernels = kernelsOf(timeline, totals);
    auto chart = std::make_shared<ShareChart>();
    for (const std::size_t index : std::span(kernels).first(std::min(kernels.size(), mostBars))) {
        const Totals::OfKind& total = totals.kinds[index];
        const Timeline::Kind& kind = timeline.kinds()[total.kind];
        const double time = chartedTime(timeline, total);
        chart->bars.push_back(
            {shortName(kind),
             total.count > 1 ? Tr::plural("%2 in %1 call(s)", total.count).arg(durationText(time)) : durationText(time),
             {{time, kind.device.empty() ? colour(Tone::accent) : deviceColour(kind.device)}},
             index});
    }
    chart->omitted = kernels.size() - chart->bars.size();
    return kernels.empty() ? nullptr : chart;
}

std::shared_ptr<const Chart> balanceChart(const Timeline& timeline, const Totals& totals) {
    const auto parts = [](const QColor& ink, double computing, double both, double copying) {
        return std::vector<ShareChart::Part>{
            {computing, ink}, {both, ink, true}, {copying, blend(ink, Qt::white, 0.5F)}};
    };
    auto chart = std::make_shared<ShareChart>();
    bool overlap = false;
    for (std::size_t index = 0; index < totals.devices.size(); ++index) {
        const Totals::OfDevice& device = totals.devices[index];
        const Timeline::Group& group = timeline.groups()[device.group];
        if (device.only_computing + device.both + device.only_copying > 0) {
            const auto text = [](std::int64_t time) { return time > 0 ? duration(time) : Tr::tr("none"); };
            overlap = overlap || device.both > 0;
            chart->bars.push_back(
                {toQt(group.name),
                 text(device.only_computing + device.both) + "  |  " + text(device.only_copying + device.both),
                 parts(colourOf(group), static_cast<double>(device.only_computing), static_cast<double>(device.both),
                       static_cast<double>(device.only_copying)),
                 index});
        }
    }
    const std::vector<ShareChart::Part> keys = parts(colour(Tone::muted), 1, 1, 1);
    chart->legend = {{Tr::tr("compute"), keys[0]}, {Tr::tr("transfer"), keys[2]}};
    if (overlap) {
        chart->legend.push_back({Tr::tr("both at once"), keys[1]});
    }
    return chart->bars.empty() ? nullptr : chart;
}

QString describeBalance(const Totals& totals, std::size_t device) {
    const Totals::OfDevice& work = totals.devices.at(device);
    return Tr::tr("Computing: %1\nCopying: %2, %3\nBoth at once: %4\nIdle: %5")
        .arg(duration(work.only_computing + work.both), duration(work.only_copying + work.both), bytesText(work.bytes),
             duration(work.both),
             duration(totals.range.length() - work.only_computing - work.only_copying - work.both));
}

std::shared_ptr<Histogram> distributionChart(std::vector<double> durations) {
    if (durations.empty()) {
        return nullptr;
    }
    const auto middle = durations.begin() + std::ssize(durations) / 2;
    std::nth_element(durations.begin(), middle, durations.end());
    const double median =
        durations.size() % 2 == 1 ? *middle : (*middle + *std::max_element(durations.begin(), middle)) / 2;
    const auto extremes = std::minmax_element(durations.begin(), durations.end());
    auto chart = std::make_shared<Histogram>();
    chart->x.label = durationText;
    // One slow outlier would press all the others into a single bin.
    chart->x.logarithmic = *extremes.first > 0 && *extremes.second > 5 * *extremes.first;
    chart->count(durations,
                 std::clamp<std::size_t>(static_cast<std::size_t>(2.5 * std::sqrt(durations.size())), 12, 40));
    chart->markers = {{Tr::tr("median %1").arg(durationText(median)), median}};
    return chart;
}

} // namespace lathe::ui
