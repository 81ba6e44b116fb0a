// bench-timeline [EVENTS [FOLDER]]
// Paints the Timeline's frames for a trace of 10,000 events and for one of 10 million, or of EVENTS, and compares
// their cost and their memory. With a folder, it also saves a picture of each there.
#include <lathe/profiler/timeline_builder.hpp>
#include <lathe/ui/look/theme.hpp>
#include <lathe/ui/timeline/timeline_view.hpp>

#include <QApplication>
#include <fmt/format.h>

#include <malloc.h>

#include <cmath>
#include <ctime>
#include <random>

namespace {

using namespace lathe;

constexpr int frames = 41;
constexpr double targetRatio = 2;
constexpr double targetBytes = 64;

/// This thread's time on a CPU, which other programs disturb less than they do the wall's.
double cpuMs() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

double heapBytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// Passes of ops on two devices in turn. Each op makes a copy and a launch, which are enqueued work with queue times,
/// and changes the memory in use. Durations span a factor of 64.
Timeline makeTimeline(std::size_t events) {
    TimelineBuilder builder;
    builder.groups = {{{"Host"}}, {{"cuda:0", "", "cuda:0"}}, {{"opencl:0", "", "opencl:0"}}};
    builder.lanes = {{"Thread 0"}};
    for (const std::size_t group : {1, 2}) {
        builder.lanes.push_back({"Compute", group, Track::compute});
        builder.lanes.push_back({"Copy", group, Track::copy});
        builder.counters.push_back({"Memory in use", group, true});
    }
    std::mt19937_64 random(1);
    std::int64_t now = 0;
    std::int64_t passStart = 0;
    for (std::uint64_t op = 1; builder.size() < events; ++op) {
        const std::size_t device = op % 2;
        const std::string name = fmt::format("kernel_{}", random() % 40);
        const auto unit = static_cast<std::int64_t>((1000 + random() % 1000) << (random() % 6));
        const auto add = [&](std::size_t lane, Activity activity, std::int64_t from, std::int64_t to,
                             std::uint64_t call) {
            const Track track = builder.lanes[lane].track;
            builder.add({lane,
                         builder.kind(activity == Activity::transfer ? "to device" : name, to_string(activity),
                                      builder.groups[1 + device].device, activity, track),
                         {now + from * unit, now + to * unit},
                         4096,
                         {},
                         call,
                         track == Track::host ? Timeline::Queuing() : Timeline::Queuing{now, now + unit}});
        };
        add(0, Activity::op, 0, 7, 0);
        add(0, Activity::transfer, 1, 3, 2 * op);
        add(0, Activity::launch, 4, 6, 2 * op + 1);
        add(2 + 2 * device, Activity::transfer, 2, 5, 2 * op);
        add(1 + 2 * device, Activity::launch, 5, 9, 2 * op + 1);
        builder.counters[device].points.push_back({now, static_cast<double>(random() % (1U << 30U))});
        now += 9 * unit;
        if (op % 20 == 0) {
            builder.add({0, builder.kind("pass", "range", "", Activity::range, Track::host), {passStart, now}});
            passStart = now;
        }
    }
    return *std::move(builder).build();
}

struct Subject {
    ui::TimelineView view;
    QImage picture;
    std::size_t events = 0;
    double bytesPerEvent = 0;

    explicit Subject(std::size_t wanted) {
        const double before = heapBytes();
        const double start = cpuMs();
        const auto timeline = std::make_shared<const Timeline>(makeTimeline(wanted));
        events = timeline->events().size();
        bytesPerEvent = (heapBytes() - before) / static_cast<double>(events);
        fmt::print("{:>10} events: made and indexed in {:.0f} ms; {:.1f} bytes of heap an event\n", events,
                   cpuMs() - start, bytesPerEvent);
        view.resize(1420, 560);
        view.show();
        view.setTimeline(timeline);
        picture = QImage(view.size(), QImage::Format_RGB32);
        view.render(&picture);
    }

    /// One frame of a share of the whole, at a place from 0 to 1.
    double paint(double share, double place) {
        const auto whole = static_cast<double>(view.scene().timeline()->whole().end);
        const double start = place * whole * (1 - share);
        view.zoomTo({std::llround(start), std::llround(start + whole * share)});
        const double before = cpuMs();
        view.render(&picture);
        return cpuMs() - before;
    }
};

double medianOf(std::vector<double> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

} // namespace

int main(int argc, char** argv) try {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    ui::Theme::instance().apply(true, 100);
    Subject small(10'000);
    Subject large(argc > 1 ? std::strtoull(argv[1], nullptr, 10) : 10'000'000);

    // The two take turns, and each frame looks at another place, so no frame finds its events in a cache.
    std::mt19937 random(2);
    const auto race = [&](double smallShare, double largeShare) {
        std::vector<double> first(frames);
        std::vector<double> second(frames);
        for (int frame = 0; frame < frames; ++frame) {
            const double place = std::uniform_real_distribution<>()(random);
            first[frame] = small.paint(smallShare, place);
            second[frame] = large.paint(largeShare, place);
        }
        return std::pair(medianOf(first), medianOf(second));
    };
    const double growth = static_cast<double>(large.events) / static_cast<double>(small.events);
    fmt::print("\nMedian CPU time of {} frames of 1420 x 560, in ms\n{:>14} {:>10} {:>10} {:>7}\n", frames,
               "events in view", "small", "large", "ratio");
    double worst = 0;
    double slowestSmall = 0;
    double slowestLarge = 0;
    // While more events are in view than the small trace has, it shows all of them.
    for (int halvings = 0; static_cast<double>(large.events >> halvings) >= 4; ++halvings) {
        const double share = std::ldexp(1.0, -halvings);
        const auto [first, second] = race(std::min(share * growth, 1.0), share);
        fmt::print("{:>14} {:>10.2f} {:>10.2f} {:>7.2f}\n", large.events >> halvings, first, second, second / first);
        worst = std::max(worst, second / first);
        slowestSmall = std::max(slowestSmall, first);
        slowestLarge = std::max(slowestLarge, second);
    }
    fmt::print("\nSlowest view: {:.2f} ms and {:.2f} ms\nWorst ratio: {:.2f}; the target is {} at most\n"
               "Bytes an event: {:.1f}; the target is {} at most\n",
               slowestSmall, slowestLarge, worst, targetRatio, large.bytesPerEvent, targetBytes);
    if (argc > 2) {
        for (Subject* subject : {&small, &large}) {
            subject->paint(1, 0);
            subject->picture.save(QString("%1/timeline-%2.png").arg(argv[2]).arg(subject->events));
        }
    }
    return worst <= targetRatio && large.bytesPerEvent <= targetBytes ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
}
