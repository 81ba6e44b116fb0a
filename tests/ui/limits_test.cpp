// What limits a kernel: peaks in the Devices mode, the verdict's sentence, and the three tabs.
#include "driver.hpp"
#include "suites.hpp"
#include "support/sandbox.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/ui/bench/verdict_panel.hpp>
#include <lathe/ui/charts/chart_view.hpp>
#include <lathe/ui/devices/device_card.hpp>
#include <lathe/ui/limits/limit_charts.hpp>

#include <QAbstractButton>
#include <QDir>
#include <QHeaderView>
#include <QTabWidget>
#include <QTreeView>

namespace lathe::test {
using namespace ui;

class LimitsTest : public QObject {
    Q_OBJECT

    static std::filesystem::path example(const std::string& name) {
        return shared_directory() / "examples" / name / (name + ".lathe.toml");
    }

    static void openTab(Driver& user, const QString& name) {
        auto& tab = user.find<QWidget>(name + " tab");
        qobject_cast<QTabWidget*>(tab.parentWidget()->parentWidget())->setCurrentWidget(&tab);
    }

    static const std::vector<Spot>& spotsOf(ChartView& view) {
        view.repaint();
        return view.spots();
    }

    /// By the text of the row's first cell.
    static QString cell(const QAbstractItemModel& table, const QString& name, int column) {
        const QModelIndexList rows = table.match(table.index(0, 0), Qt::DisplayRole, name, 1, Qt::MatchExactly);
        return rows.empty() ? "no such row" : table.index(rows.front().row(), column).data().toString();
    }

    /// Only when LATHE_SCREENSHOTS names a folder.
    static void shoot(Driver& user, const QString& name) {
        if (const QString folder = qEnvironmentVariable("LATHE_SCREENSHOTS"); !folder.isEmpty()) {
            user.settle();
            QTest::qWait(150);
            QVERIFY(QDir().mkpath(folder) && user.window().grab().save(folder + '/' + name + ".png"));
        }
    }

private slots:
    void init() { forgetUser(); }

    void measuringFromTheVerdictPutsTheRunsOnTheRoofline() {
        Driver user(example("saxpy"));
        user.settle();
        user.choose("Device", "Native");
        COMPARE_STATUS(user.run(), Status::correct);
        const Explanation& limit = user.find<VerdictPanel>().limit();
        QVERIFY(limit.lack == Explanation::Lack::peaks);
        shoot(user, "no-peaks");
        user.click("Measure peaks");
        user.settle();
        QVERIFY2(limit.bottleneck && limit.bottleneck->bound == Bound::memory, limit.sentence.c_str());

        COMPARE_STATUS(user.run(), Status::correct);
        openTab(user, "roofline");
        auto& chart = user.find<ChartView>("roofline");
        Driver::waitFor([&] { return spotsOf(chart).size() == 2; }, "both runs on the roofline");
        user.click("Bandwidth");
        QCOMPARE(spotsOf(chart).size(), 2U);
        emit chart.selected(0);
        user.settle();
        QCOMPARE(user.workspace().shown()->run.number, 1);

        openTab(user, "counters");
        user.click("Read counters");
        user.settle();
        QVERIFY(user.says(QString::fromStdString(user.workspace().shown()->run.steps.at(0).why_no_counters)));
        QVERIFY(user.says("No counters: ") && !user.window().findChild<QTreeView*>("counters")->isVisible());
        shoot(user, "no-counters");

        // Another window finds them stored.
        Driver next(example("saxpy"));
        next.press("Ctrl+5");
        next.settle();
        const QAbstractItemModel& peaks = *next.find<QTreeView>("peaks").model();
        QVERIFY(cell(peaks, "Memory bandwidth", 1).endsWith("B/s"));
        QCOMPARE(cell(peaks, "Host to device", 1), "uses host memory");
        QCOMPARE(cell(peaks, "Memory bandwidth", 2), "not measured");
        next.window().resize(1200, 700);
        next.settle();
        QCOMPARE(next.find<QTreeView>("peaks").header()->length(), next.find<QTreeView>("peaks").viewport()->width());
    }

    void measuringStops() {
        Driver user;
        user.press("Ctrl+5");
        user.settle();
        shoot(user, "devices-unmeasured");
        user.click("Measure peaks");
        user.waitToSay("Measuring native:0: Memory");
        user.click("stop measuring");
        user.settle();
        QVERIFY(!user.workspace().runner().measuring());
        QVERIFY(user.workspace().runner().peaks().find(user.workspace().runner().hardware().devices.at(1)) == nullptr);
        COMPARE_STATUS(user.run(), Status::correct);
    }

    void oneProcessorIsOneCardWithABadgeForEachFramework() {
        const auto gpu = [](const char* framework, std::size_t index, const char* uuid, const char* address) {
            return Hardware{.framework = framework,
                            .index = index,
                            .kind = HardwareKind::gpu,
                            .uuid = uuid,
                            .pci_address = address};
        };
        const std::vector<std::vector<std::size_t>> expected{{0, 3}, {1, 2}, {4}};
        QVERIFY(groupByProcessor({gpu("opencl", 0, "b", "0000:02:00.0"), gpu("opencl", 1, "", "0000:01:00.0"),
                                  gpu("cuda", 0, "a", "0000:01:00.0"), gpu("cuda", 1, "b", "0000:02:00.0"),
                                  gpu("cuda", 2, "c", "0000:02:00.0")}) == expected);

        Driver user;
        user.press("Ctrl+5");
        user.settle();
        const std::vector<Hardware>& devices = user.workspace().runner().hardware().devices;
        const auto cardOf = [&](const Hardware& device) {
            return user.find<QAbstractButton>(QString::fromStdString(device.id())).parentWidget();
        };
        std::size_t twins = 0;
        for (const Hardware& device : devices) {
            for (const Hardware& other : devices) {
                QCOMPARE(cardOf(device) == cardOf(other), same_processor(device, other));
                twins += &device != &other && cardOf(device) == cardOf(other) ? 1 : 0;
            }
        }
        QVERIFY(twins >= 2);
    }

    void aStoredRunOfAGpuShowsItsOccupancyAndItsCounters() {
        const Hardware gpu{.framework = "cuda",
                           .name = "A made-up GPU",
                           .kind = HardwareKind::gpu,
                           .compute_units = 100,
                           .architecture = "sm_90"};
        PeakStore(peaks_directory())
            .put(gpu, decode_peaks(read_file(test_file("core/engine/fixtures/peaks-format-1.json")).text()));
        Driver user(example("saxpy"));
        user.settle();
        user.choose("Device", "Native");
        Run stored = user.run();
        StepResult& step = stored.steps.at(0);
        stored.device = step.hardware = gpu;
        stored.profiling.counters = true;
        stored.time = step.time = {0.02, 0.02, 0.02, 50};
        step.device = gpu.id();
        step.kernel->registers = 72;
        step.kernel->local_bytes = 8192;
        step.items = {1U << 20U};
        step.group_size = {256};
        step.counters = {{"saxpy", {{"dram_read_bytes", 8e6}, {"dram_write_bytes", 0}, {"achieved_occupancy", 0.35}}}};
        RunStore(History::directory()).add(stored);
        user.workspace().history().refresh();
        user.workspace().history().load(stored.id);
        user.settle();
        QCOMPARE(user.find<VerdictPanel>().limit().sentence,
                 std::string("memory-bound: 30% of the 2.00 TB/s measured for data that fits in cache"));
        openTab(user, "roofline");
        shoot(user, "made-up-roofline");

        openTab(user, "occupancy");
        QVERIFY(user.says("38% occupancy: 24 of 64 warps, limited by registers"));
        QCOMPARE(spotsOf(user.find<ChartView>("occupancy")).size(), 33U);
        shoot(user, "made-up-occupancy");

        openTab(user, "counters");
        const QAbstractItemModel& counters = *user.find<QTreeView>("counters").model();
        QCOMPARE(cell(counters, "DRAM read", 1), "7.63 MiB");
        QCOMPARE(cell(counters, "DRAM written", 1), "0 B");
        QCOMPARE(cell(counters, "L2 hit rate", 1), "not read");
        QCOMPARE(cell(counters, "Achieved occupancy", 2), "≤ 37.5%");
        const auto& table = user.find<QTreeView>("counters");
        const auto heightOf = [&](int row) { return table.visualRect(counters.index(row, 0)).height(); };
        Driver::waitFor([&] { return heightOf(0) > 2 * table.fontMetrics().height(); }, "a meaning on several lines");
        QCOMPARE(table.header()->length(), table.viewport()->width());
        shoot(user, "made-up-counters");
    }

    void aRoofThatNoRunUsesIsDrawnOnlyFarAboveThem() {
        DeviceRoofs device{.id = "cuda:0", .detailed = true};
        device.peaks.figures[Peak::memory].value = 4e12;
        device.peaks.figures[Peak::f32].value = 60e12;
        device.peaks.figures[Peak::f64].value = 30e12;
        device.peaks.figures[Peak::f16].value = 120e12;
        const auto labelsWith = [&](const std::vector<WorkMark>& marks) {
            const std::shared_ptr<XyChart> chart = rooflineChart({device}, marks);
            QString labels;
            for (const XyChart::Series& series : chart->series) {
                labels += series.points.back().label;
            }
            return labels;
        };
        Workload work{.milliseconds = 1, .bytes = 1e6, .flops = 29e9};
        QVERIFY(labelsWith({}).contains("f64"));
        QVERIFY(!labelsWith({{device.id, work}}).contains("f64"));
        QVERIFY(labelsWith({{device.id, work}}).contains("f16"));
        work.arithmetic = Peak::f64;
        QVERIFY(labelsWith({{device.id, work}}).contains("f64"));
    }

    /// On the best device. Peaks that lie in the folder's `peaks` are not measured again.
    void screenshots() {
        const std::filesystem::path folder = environment("LATHE_SCREENSHOTS");
        if (folder.empty()) {
            QSKIP("LATHE_SCREENSHOTS names no folder");
        }
        if (std::filesystem::exists(folder / "peaks")) {
            std::filesystem::create_directories(peaks_directory());
            std::filesystem::copy(folder / "peaks", peaks_directory());
        }
        Driver user(example("gemm"));
        user.window().resize(1500, 940);
        user.settle();
        Runner& runner = user.workspace().runner();
        std::vector<Hardware> unmeasured = runner.hardware().devices;
        std::erase_if(unmeasured, [&](const Hardware& device) {
            return !has_peaks(device) || runner.peaks().find(device) != nullptr ||
                   (device.framework != "native" && device.id() != user.workspace().device()->id());
        });
        runner.measurePeaks(unmeasured);
        user.settle();
        user.workspace().chooseVariant("library");
        COMPARE_STATUS(user.run(), Status::correct);
        user.workspace().chooseVariant("");
        openTab(user, "counters");
        user.click("Read counters");
        shoot(user, "counters");
        openTab(user, "occupancy");
        shoot(user, "occupancy");
        openTab(user, "roofline");
        shoot(user, "roofline");
        user.click("Bandwidth");
        shoot(user, "bandwidth");
        QVERIFY(user.find<VerdictPanel>().limit().bottleneck.has_value());
        user.press("Ctrl+5");
        shoot(user, "peaks");
        user.press("Ctrl+T");
        shoot(user, "peaks-light");
        user.press("Ctrl+1");
        user.click("Arithmetic");
        shoot(user, "roofline-light");
        user.press("Ctrl+T");
    }
};

const Suite limitsSuite("limits", execute<LimitsTest>);

} // namespace lathe::test

#include "limits_test.moc"
