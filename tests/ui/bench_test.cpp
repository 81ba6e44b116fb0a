// The window as a whole: a newcomer's first minute, the form, the run list, failures, and the Devices mode.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/ui/bench/verdict_panel.hpp>
#include <lathe/ui/look/theme.hpp>
#include <lathe/ui/tensors/tensor_view.hpp>

#include <QLineEdit>
#include <QTreeView>

#include <set>

namespace lathe::test {
using namespace ui;

class BenchTest : public QObject {
    Q_OBJECT

    static void selectRun(Driver& user, int number) {
        auto& runs = user.find<QTreeView>("runs");
        runs.setCurrentIndex(runs.model()->index(runs.model()->rowCount() - number, 0));
        user.settle();
    }

private slots:
    void init() { forgetUser(); }

    void theFirstMinute() {
        Driver user;
        user.settle();
        const Verdict& verdict = user.find<VerdictPanel>().verdict();
        const Study& study = user.tensors().study();

        // The window opens on the kernel and its picture, and has run nothing.
        QCOMPARE(user.editor().objectName(), "transpose.cl");
        QVERIFY(user.workspace().device()->framework != "native");
        QVERIFY(!user.workspace().shown());
        QCOMPARE(study.evidence.name, "x");
        QVERIFY(study.statistics.max > study.statistics.min);
        const HostTensor picture = *study.evidence.value;
        const std::size_t rows = picture.shape()[0];
        const std::size_t columns = picture.shape()[1];

        // Run flips it.
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(verdict.status, "Correct");
        QVERIFY(!verdict.time.empty());
        QCOMPARE(study.evidence.name, "y");
        QCOMPARE(study.evidence.value->shape(), (Shape{columns, rows}));
        for (std::size_t row = 0; row < rows; ++row) {
            QCOMPARE(study.evidence.value->at(500 * rows + row), picture.at(row * columns + 500));
        }
        QCOMPARE(study.errors.marked, 0U);

        // A wrong index dims the result, and then lights up the error map.
        user.edit("x[row * columns + column]", "x[row * columns + column / 2]");
        QVERIFY(user.workspace().stale());
        COMPARE_STATUS(user.run(), Status::wrong);
        QVERIFY(!user.workspace().stale());
        QVERIFY(user.tensors().map(errorAspect).isVisible());
        QCOMPARE(study.errors.marked, user.workspace().shown()->run.checks.at(0).agreement.wrong);
        user.press("Ctrl+Z");
        QVERIFY(!user.document().manuscript().modified());

        // The tiled kernel is compared with the last run that was right.
        user.choose("Variant", "tiled");
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(user.workspace().shown()->run.steps.at(0).name, "tiled");
        QVERIFY2(verdict.change.find("run 1") != std::string::npos, verdict.change.c_str());

        // Every device adds a row.
        user.click("Run on all devices");
        user.settle();
        const std::size_t devices = user.workspace().runner().hardware().devices.size();
        QVERIFY(devices >= 2);
        QCOMPARE(user.find<QTreeView>("runs").model()->rowCount(), static_cast<int>(3 + devices));
        std::set<std::string> ids;
        for (std::size_t row = 0; row < devices; ++row) {
            QCOMPARE(user.workspace().history().runs()[row].status, Status::correct);
            ids.insert(user.workspace().history().runs()[row].device_id);
        }
        QCOMPARE(ids.size(), devices);
    }

    void runPressedBeforeAnyDeviceIsFoundStillRuns() {
        Driver user;
        static_cast<void>(user.editor());
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(user.workspace().shown()->run.steps.at(0).source, "transpose.cl");
    }

    void theTabFollowsTheDevice() {
        Driver user;
        user.choose("Device", "Native");
        user.settle();
        QCOMPARE(user.editor().objectName(), "transpose.cpp");
        QCOMPARE(user.run().steps.at(0).source, "transpose.cpp");
    }

    void theFormEditsTheFileAndKeepsItsComments() {
        const ScratchDirectory folder;
        write_file(folder.path() / "k.cl", {"kernel void k(global const float* x, global float* y, float a) {\n"
                                            "    y[get_global_id(0)] = a * x[get_global_id(0)] + BIAS;\n}\n"});
        write_file(folder.path() / "k.lathe.toml", {R"toml(format = 1
[sizes]
n = 64 # keep me
[params]
BIAS = "[2**i for i in range(3)]"
[tensors]
x = { type = "f32", shape = ["n"], fill = "ones" }
y = { type = "f32", shape = ["n"] }
[[step]]
source = "k.cl"
args = ["x", "y", 2]
global = ["n"]
)toml"});
        Driver user(folder.path() / "k.lathe.toml");
        user.settle();
        user.fill("sizes.n", "96");
        user.fill("tensors.x.fill", "arange");
        user.fill("step.0.args.2", "3");
        user.fill("step.0.local", "32");
        user.fill("check.y", "3 * x + 4");
        QVERIFY(user.experimentText().contains("n = 96 # keep me"));
        COMPARE_STATUS(user.run(), Status::wrong);

        const QString before = user.experimentText();
        user.click("4");
        user.settle();
        COMPARE_STATUS(user.workspace().shown()->run, Status::correct);
        QCOMPARE(user.experimentText(), before);
        QCOMPARE(user.workspace().shown()->run.steps.at(0).group_size, std::vector<std::size_t>{32});
        QCOMPARE(user.tensors().study().statistics.max, 3 * 95 + 4);

        // What is typed but not yet entered counts when Run is pressed.
        auto& size = user.find<QLineEdit>("sizes.n");
        size.setFocus();
        size.selectAll();
        QTest::keyClicks(&size, "32");
        QCOMPARE(user.run().tensors.at(0).value.spec.shape, Shape{32});
    }

    void anOldRunCanBeShownAndPinned() {
        Driver user;
        user.settle();
        user.run();
        user.run();
        user.edit("= x[row", "= 2 * x[row");
        COMPARE_STATUS(user.run(), Status::wrong);
        selectRun(user, 1);
        QCOMPARE(user.find<VerdictPanel>().verdict().status, "Correct");
        QVERIFY(!user.tensors().study().worst);
        user.click("Pin as baseline");
        user.settle();
        user.editor().undo();
        user.run();
        QCOMPARE(user.workspace().shown()->baseline.value().number, 1);
    }

    void aFailureCostsOnlyItsOwnRun() {
        Driver user;
        user.choose("Device", "Native");
        user.settle();
        const QString loop = "for (long row = 0; row < rows; ++row) {";
        user.edit(loop, "__builtin_trap(); " + loop);
        COMPARE_STATUS(user.run(), Status::crashed);

        user.edit("__builtin_trap();", "for (volatile int on = 1; on;) {}");
        user.workspace().setTimeout(0.5);
        COMPARE_STATUS(user.run(), Status::timeout);

        user.workspace().setTimeout(1000);
        bool launched = false;
        const QObject listener;
        connect(&user.workspace().runner(), &Runner::progressed, &listener,
                [&](const QString& text) { launched = launched || text.startsWith("Running"); });
        user.press("F5");
        Driver::waitFor([&] { return launched; }, "the launch");
        user.click("Stop");
        user.settle();
        COMPARE_STATUS(user.workspace().shown()->run, Status::stopped);
        QCOMPARE(user.workspace().history().runs().size(), 2U);

        // Nor does a run that never ends hold up a newer one.
        launched = false;
        user.press("F5");
        Driver::waitFor([&] { return launched; }, "the launch");
        user.edit("on = 1", "on = 0");
        COMPARE_STATUS(user.run(), Status::correct);
    }

    void runsWorkWithoutAStore() {
        write_file(data_directory(), {"a file where the folder should be"});
        Driver user;
        user.settle();
        COMPARE_STATUS(user.run(), Status::correct);
        QVERIFY(user.says("Runs are not being kept"));
        QVERIFY(user.tensors().study().has(errorAspect));
        QVERIFY(QApplication::activeModalWidget() == nullptr);
    }

    void theGalleryOpensExamples() {
        Driver user;
        user.settle();
        const auto path = examplesDirectory() / "saxpy" / "saxpy.lathe.toml";
        user.press("Ctrl+N");
        user.click(QString::fromStdString(Project::open(path).parse().title));
        user.settle();
        QCOMPARE(user.document().manuscript().path, path);
        QVERIFY(user.workspace().history().runs().empty());
        COMPARE_STATUS(user.run(), Status::correct);
    }

    void devicesShowTheirPropertiesAndOps() {
        Driver user;
        user.press("Ctrl+5");
        user.click("opencl:0");
        user.settle();
        const QAbstractItemModel& properties = *user.find<QTreeView>("properties").model();
        QVERIFY(properties.rowCount() > 30);
        QVERIFY(user.find<QTreeView>("ops").model()->rowCount() >= 5);
        for (const Unavailable& framework : user.workspace().runner().hardware().unavailable) {
            QVERIFY(user.says(QString::fromStdString(framework.fix).mid(1)));
        }
        user.press("Ctrl+F");
        QTest::keyClicks(user.window().focusWidget(), "max_compute_units");
        QCOMPARE(properties.rowCount(), 1);
        QVERIFY(properties.index(0, 1).data().toInt() > 0);
    }

    void commandsAreFoundByName() {
        Driver user;
        user.settle();
        const bool dark = Theme::instance().dark();
        user.press("Ctrl+K");
        QTest::keyClicks(user.window().focusWidget(), "dark theme\r");
        QCOMPARE(Theme::instance().dark(), !dark);
        QVERIFY(user.editor().hasFocus());
        const int height = user.editor().textHeight(0);
        user.press("Ctrl+K");
        user.press("Ctrl+="); // A shortcut closes the search.
        QVERIFY(user.editor().hasFocus());
        user.press("Ctrl+=");
        QVERIFY(user.editor().textHeight(0) > height);
        Theme::instance().apply(dark, 100);
    }
};

const Suite benchSuite("bench", execute<BenchTest>);

} // namespace lathe::test

#include "bench_test.moc"
