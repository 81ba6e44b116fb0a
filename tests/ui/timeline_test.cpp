// The Timeline mode, on profiled runs and on trace files.
#include "driver.hpp"
#include "suites.hpp"
#include "support/sandbox.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/profiler/trace_file.hpp>
#include <lathe/ui/bench/bench_page.hpp>
#include <lathe/ui/charts/chart_view.hpp>
#include <lathe/ui/charts/histogram.hpp>
#include <lathe/ui/state/strings.hpp>
#include <lathe/ui/timeline/summary_panel.hpp>
#include <lathe/ui/timeline/timeline_page.hpp>
#include <lathe/ui/timeline/timeline_view.hpp>
#include <lathe/ui/timeline/traces.hpp>

#include <QFileDialog>
#include <QMimeData>
#include <QTreeView>

#include <numeric>

namespace lathe::test {
using namespace ui;
namespace {

const Scene& sceneOf(Driver& user) {
    return user.window().timeline().view().scene();
}

QWidget* lanesOf(Driver& user) {
    return user.window().timeline().view().viewport();
}

void awaitTimeline(Driver& user) {
    Driver::waitFor([&] { return user.window().timeline().view().isVisible(); }, "a timeline");
    user.settle();
}

/// The last event on a track, and on a device if one is named.
EventId lastOn(const Timeline& timeline, Track track, std::string_view device = {}) {
    for (auto event = static_cast<EventId>(timeline.events().size()); event > 0; --event) {
        if (timeline.kind_of(event - 1).track == track && timeline.kind_of(event - 1).device.starts_with(device)) {
            return event - 1;
        }
    }
    throw std::runtime_error("no event on that track of " + std::string(device));
}

void clickOn(Driver& user, EventId event) {
    QTest::mouseClick(lanesOf(user), Qt::LeftButton, {}, sceneOf(user).boxOf(event).center().toPoint());
}

/// The rows of a table, with "|" between the cells.
QStringList rowsOf(Driver& user, const QString& name) {
    const QAbstractItemModel& table = *user.find<QTreeView>(name).model();
    QStringList rows;
    for (int row = 0; row < table.rowCount(); ++row) {
        QStringList cells;
        for (int column = 0; column < table.columnCount(); ++column) {
            cells << table.index(row, column).data().toString();
        }
        rows << cells.join('|');
    }
    return rows;
}

const Run& profile(Driver& user) {
    user.press("F7");
    Driver::waitFor([&] { return user.workspace().shown() && user.workspace().shown()->run.profiling.timeline; },
                    "a profiled run");
    user.settle();
    return user.workspace().shown()->run;
}

/// In the order of their starts.
std::vector<EventId> kernelsCalledIn(const Timeline& timeline, TimeRange range) {
    const auto startOf = [&](EventId event) { return timeline.events()[event].time.start; };
    std::vector<EventId> kernels;
    for (const Timeline::Event& event : timeline.events()) {
        if (timeline.kinds()[event.kind].track == Track::compute && event.cause != no_event &&
            startOf(event.cause) >= range.start && startOf(event.cause) < range.end) {
            kernels.push_back(timeline.id_of(event));
        }
    }
    std::sort(kernels.begin(), kernels.end(), [&](EventId a, EventId b) { return startOf(a) < startOf(b); });
    return kernels;
}

void takePictures(Driver& user, const QString& prefix) {
    user.window().traces().save((prefix + ".trace.json").toStdString());
    user.settle();
    emit user.workspace().noticed({"trace"});
    user.window().resize(1500, 940);
    for (const bool dark : {false, true}) {
        Theme::instance().apply(dark, 100);
        const auto shoot = [&](const QString& name) {
            user.settle();
            QCoreApplication::processEvents();
            QVERIFY(user.window().grab().save(QString("%1-%2-%3.png").arg(prefix, name, dark ? "dark" : "light")));
        };
        for (const QString& part : QStringList{"Whole", "First pass", "Warm pass"}) {
            user.click(part);
            shoot(part.section(' ', 0, 0).toLower());
        }
        const Scene& scene = sceneOf(user);
        for (const EventId kernel : kernelsCalledIn(*scene.timeline(), scene.range.value())) {
            clickOn(user, kernel);
        }
        shoot("event");
    }
}

const std::filesystem::path ownTrace = test_file("profiler/fixtures/format-1.trace.json");

} // namespace

class TimelineTest : public QObject {
    Q_OBJECT

private slots:
    void init() { forgetUser(); }

    void profilesARunLinksToItAndExportsIt() {
        Driver user(shared_directory() / "examples/saxpy/saxpy.lathe.toml");
        user.choose("Device", "OpenCL");
        user.press("Ctrl+3");
        QVERIFY(user.says("See where the time goes"));
        const Run& run = profile(user);
        COMPARE_STATUS(run, Status::correct);
        awaitTimeline(user);
        const std::shared_ptr<const Timeline> timeline = sceneOf(user).timeline();
        QCOMPARE(timeline->events().size(), run.trace.events.size());
        const auto& samples = dynamic_cast<const Histogram&>(*user.find<ChartView>("distribution").chart());
        QCOMPARE(std::accumulate(samples.counts.begin(), samples.counts.end(), std::size_t{0}), run.samples_ms.size());
        QVERIFY(user.find<ChartView>("kernels").chart() && user.find<ChartView>("balance").chart());

        QVERIFY(user.says("SELECTION"));
        QCOMPARE(rowsOf(user, "totals").filter("|opencl:").filter("saxpy|").size(), 1);
        static_cast<void>(lanesOf(user)->grab());
        QVERIFY(sceneOf(user).arrows() > 0);
        user.window().timeline().view().reveal(lastOn(*timeline, Track::compute, "opencl"));
        for (const char* fact : {"Queued|", "Submitted|", "Start|", "End|", "Enqueued by|saxpy"}) {
            QVERIFY2(rowsOf(user, "facts").filter(fact).size() == 1, fact);
        }

        const ScratchDirectory folder;
        user.press("Ctrl+E");
        auto& dialog = *user.window().findChildren<QFileDialog*>().back();
        emit dialog.fileSelected((folder.path() / "t.json").c_str());
        dialog.close();
        user.settle();
        QCOMPARE(read_trace_file(folder.path() / "t.json").events().size(), run.trace.events.size());
        user.click("Show the run");
        QVERIFY(user.window().bench().isVisible());
    }

    void showsAFilesDetailsNotesAndTotals() {
        Driver user(ownTrace);
        awaitTimeline(user);
        QVERIFY(user.says("format-1.trace.json") && user.says("dropped for lack of room: 2") &&
                user.says("cuda:0 was not traced."));
        const Scene& scene = sceneOf(user);
        const EventId copy = lastOn(*scene.timeline(), Track::copy);
        clickOn(user, copy);
        QCOMPARE(rowsOf(user, "facts").mid(0, 6),
                 QStringList({"Duration|20.0 µs", "Bytes|39.1 KiB", "Rate|2.00 GB/s", "Needed for|x, read by saxpy",
                              "Enqueued by|native:0 to opencl:0", "Queued|2.000 µs   9.00 µs earlier"}));
        auto& facts = user.find<QTreeView>("facts");
        QTest::mouseClick(facts.viewport(), Qt::LeftButton, {}, facts.visualRect(facts.model()->index(4, 1)).center());
        QCOMPARE(scene.selected, scene.timeline()->events()[copy].cause);

        // From inside the copy to inside the kernel, on the ruler.
        const QPoint from(static_cast<int>(scene.xOf(21'000)), scene.plot().top() - 8);
        const QPoint to(static_cast<int>(scene.xOf(60'000)), from.y());
        QTest::mousePress(lanesOf(user), Qt::LeftButton, {}, from);
        QTest::mouseMove(lanesOf(user), to);
        QTest::mouseRelease(lanesOf(user), Qt::LeftButton, {}, to);
        user.settle();
        const Totals& totals = *user.window().timeline().summaries().totals();
        QCOMPARE(totals.events, 3U);
        QVERIFY(std::abs(totals.devices.at(0).only_copying - 10'000) < 200);
        QVERIFY(std::abs(totals.devices.at(0).only_computing - 21'000) < 200);
        user.press("Escape");
        user.settle();
        QVERIFY(rowsOf(user, "totals").contains("to device|opencl:0|1|20.0 µs|39.1 KiB"));

        user.click("Close the file");
        user.settle();
        QVERIFY(user.says("See where the time goes"));
    }

    void movesWithKeysAndFindsEvents() {
        Driver user(test_file("profiler/fixtures/pytorch-shaped.json"));
        awaitTimeline(user);
        const Scene& scene = sceneOf(user);
        QCOMPARE(scene.length, 200'000.0);
        user.press("W");
        user.press("W");
        QCOMPARE(scene.length, 128'000.0);
        const double start = scene.start;
        user.press("D");
        QVERIFY(scene.start > start);
        user.press("A");
        QCOMPARE(scene.start, start);
        user.press("S");
        QCOMPARE(scene.length, 160'000.0);
        user.press("F");
        QCOMPARE(scene.length, 200'000.0);

        const QPoint onKernel = scene.boxOf(lastOn(*scene.timeline(), Track::compute)).center().toPoint();
        const QColor lit = lanesOf(user)->grab().toImage().pixelColor(onKernel);
        QCOMPARE(lit.hue() / 4, deviceColour("cuda:0").hue() / 4);
        user.press("Ctrl+F");
        user.fill("Find events", "launchkernel");
        user.settle();
        QVERIFY(user.says("1 found"));
        QCOMPARE(scene.timeline()->kind_of(scene.selected).name, std::string("cudaLaunchKernel"));
        QVERIFY(lanesOf(user)->grab().toImage().pixelColor(onKernel) != lit);
        user.press("Escape");
        user.press("Up");
        QCOMPARE(scene.timeline()->kind_of(scene.selected).name, std::string("aten::mm"));
        user.press("F");
        QVERIFY(scene.length < 33'000);

        const int height = scene.contentHeight();
        QTest::mouseClick(lanesOf(user), Qt::LeftButton, {}, {40, scene.plot().top() + 8});
        QVERIFY(scene.contentHeight() < height && scene.boxOf(scene.selected).isEmpty());
    }

    void keepsWhatIsShownWhenAFileIsBadOrStopped() {
        Driver user;
        user.settle();
        QMimeData dropped;
        dropped.setUrls({QUrl::fromLocalFile(ownTrace.c_str())});
        QDropEvent drop({}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
        static_cast<QObject&>(user.window()).event(&drop);
        awaitTimeline(user);

        const ScratchDirectory folder;
        write_file(folder.path() / "cut.json", {read_file(ownTrace).text().substr(0, 500)});
        write_file(folder.path() / "foreign.json", {R"({"name": "a package"})"});
        user.window().open(folder.path() / "cut.json");
        user.settle();
        QVERIFY(user.says("cut.json is cut short after 2 whole events"));
        user.window().open(folder.path() / "foreign.json");
        user.settle();
        QVERIFY(user.says("foreign.json is JSON, but neither a trace nor a tuning file"));
        user.window().traces().open(folder.path() / "foreign.json");
        user.settle();
        QVERIFY(user.says("foreign.json is JSON, but not a trace"));

        user.window().traces().open(test_file("profiler/fixtures/pytorch-shaped.json"));
        QVERIFY(user.says("Reading pytorch-shaped.json"));
        user.press("Shift+F5");
        user.settle();
        QCOMPARE(user.window().traces().file(), ownTrace);
        QVERIFY(user.window().timeline().view().isVisible());
    }

    void alignsTheStepsOfARelay_data() {
        QTest::addColumn<QString>("last");
        QTest::newRow("native") << "native";
        QTest::newRow("cuda") << "cuda";
    }

    /// With LATHE_SCREENSHOTS naming a folder, it saves pictures of the window and the trace there.
    void alignsTheStepsOfARelay() {
        QFETCH(QString, last);
        Driver user(shared_directory() / "examples/relay/relay.lathe.toml");
        user.settle();
        const std::vector<Hardware>& devices = user.workspace().runner().hardware().devices;
        const auto device =
            std::find_if(devices.begin(), devices.end(), [&](const auto& one) { return toQt(one.framework) == last; });
        if (device == devices.end() && last == "cuda") {
            QSKIP("no CUDA GPU");
        }
        QVERIFY(device != devices.end());
        user.workspace().chooseDevice(device->id());
        const QString folder = qEnvironmentVariable("LATHE_SCREENSHOTS");
        if (!folder.isEmpty()) {
            // So that compiling does not fill the picture of the whole.
            user.run();
        }
        const Run& run = profile(user);
        COMPARE_STATUS(run, Status::correct);
        awaitTimeline(user);
        const TimeRange pass = sceneOf(user).range.value();
        if (!folder.isEmpty()) {
            takePictures(user, folder + "/timeline-" + last);
        }

        // In the last warm pass, each kernel follows its call, and the kernels of the step before.
        const Timeline& timeline = *sceneOf(user).timeline();
        QStringList order;
        std::int64_t ready = pass.start;
        for (const EventId kernel : kernelsCalledIn(timeline, pass)) {
            const Timeline::Event& event = timeline.events()[kernel];
            const Timeline::Kind& kind = timeline.kind_of(kernel);
            const std::int64_t called = timeline.events()[event.cause].time.start;
            qInfo().noquote() << toQt(kind.device) << toQt(kind.name).left(60) << "is called at" << called - pass.start
                              << "and runs from" << event.time.start - pass.start << "to" << event.time.end - pass.start
                              << "of" << pass.length() << "ns";
            QVERIFY(called <= event.time.start && event.time.end <= pass.end);
            if (const QString framework = toQt(kind.device).section(':', 0, 0); !order.endsWith(framework)) {
                QVERIFY(ready <= event.time.start);
                order << framework;
            }
            ready = std::max(ready, event.time.end);
        }
        QCOMPARE(order, QStringList({"native", "opencl", last}));
    }
};

const Suite timelineSuite("timeline", execute<TimelineTest>);

} // namespace lathe::test

#include "timeline_test.moc"
