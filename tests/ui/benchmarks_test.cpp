// The Benchmark sheet and tab, and comparing and restoring runs.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/base/files.hpp>
#include <lathe/benchmark/store.hpp>
#include <lathe/ui/benchmarks/benchmarks.hpp>
#include <lathe/ui/charts/chart_view.hpp>

#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTreeView>

namespace lathe::test {
using namespace ui;

class BenchmarksTest : public QObject {
    Q_OBJECT

    /// With n = 2, the kernel waits for the file "gate".
    static std::filesystem::path writeExperiment(const std::filesystem::path& folder) {
        write_file(folder / "k.cpp", {"#include <unistd.h>\nextern \"C\" void k(float* y, int n) {\n    y[0] = n;\n"
                                      "    while (n == 2 && access(\"",
                                      (folder / "gate").string(), "\", F_OK) != 0) usleep(1000);\n}\n"});
        write_file(
            folder / "k.lathe.toml",
            {"format = 1\n[sizes]\nn = 1\n[tensors]\ny = { type = 'f32', shape = [1] }\n[[step]]\nsource = 'k.cpp'\n"
             "args = ['y', 'n']\nbytes = 4\nvariant.other = { options = ['-O1'] }\n"
             "[[check]]\ntensor = 'y'\nequals = 'n'\n"});
        return folder / "k.lathe.toml";
    }

private slots:
    void init() { forgetUser(); }

    void aSweepIsStoppedResumedChartedAndKept() {
        const ScratchDirectory folder;
        Driver user(writeExperiment(folder.path()));
        user.settle();
        user.workspace().setTimeout(600);
        Benchmarks& benchmarks = *user.window().findChild<Benchmarks*>();
        user.press("Ctrl+Shift+R");
        user.find<QLineEdit>("sweep n").setText("1, oops");
        user.waitToSay("unknown name 'oops'");
        QVERIFY(!user.find<QPushButton>("Start").isEnabled());
        user.find<QLineEdit>("sweep n").setText("1, 2");
        user.waitToSay("4 cases");
        user.click("variant other");
        user.waitToSay("2 cases");
        user.click("Start");
        Driver::waitFor([&] { return benchmarks.doing().startsWith("Case 2 of 2, about"); }, "the second case");
        user.press("Shift+F5");
        Driver::waitFor([&] { return benchmarks.idle(); }, "the stop");
        QVERIFY(user.says("1 correct, 1 pending"));
        QCOMPARE(read_benchmark(stored_benchmarks().at(0)).pending(), 1U);

        write_file(folder.path() / "gate", {});
        user.click("Resume");
        Driver::waitFor([&] { return benchmarks.idle(); }, "the rest");
        QVERIFY(user.says("2 correct"));
        QCOMPARE(stored_benchmarks().size(), 1U);
        const QAbstractItemModel& table = *user.find<QTreeView>("benchmark cases").model();
        QCOMPARE(table.index(1, 0).data().toString(), "default n=2");
        QVERIFY(table.index(1, 5).data().toString().endsWith("B/s"));
        user.click("Chart");
        auto& chart = user.find<ChartView>("throughput");
        chart.repaint();
        QCOMPARE(chart.spots().size(), 2U);

        std::filesystem::copy(benchmarks.path(), benchmarks_directory() / "0-earlier.json");
        benchmarks.refresh();
        Driver::waitFor([&] { return benchmarks.idle(); }, "the list");
        user.click("Table");
        user.choose("Baseline result", "earlier");
        Driver::waitFor([&] { return benchmarks.idle(); }, "the other result");
        QVERIFY(table.index(0, 4).data().toString().startsWith("+0.0%"));
    }

    void theSheetOffersStartOnceABenchmarkHasEnded() {
        const ScratchDirectory folder;
        Driver user(writeExperiment(folder.path()));
        user.settle();
        user.workspace().setTimeout(600);
        user.press("Ctrl+Shift+R");
        user.find<QLineEdit>("sweep n").setText("2");
        user.click("Start");
        user.press("Ctrl+Shift+R");
        QVERIFY(user.says("A benchmark is under way"));
        user.window().findChild<Benchmarks*>()->stop();
        Driver::waitFor([&] { return user.find<QPushButton>("Start").isEnabled(); }, "Start");
    }

    void twoRunsAreComparedAndAnOldSourceComesBack() {
        const ScratchDirectory folder;
        Driver user(writeExperiment(folder.path()));
        user.settle();
        const std::string original = user.editor().contents();
        COMPARE_STATUS(user.run(), Status::correct);
        user.edit("y[0] = n;", "y[0] = -n;");
        const std::string edited = user.editor().contents();
        COMPARE_STATUS(user.run(), Status::wrong);

        user.click("Compare");
        user.waitToSay("Newly wrong");
        const QString diff = user.find<QPlainTextEdit>("diff").toPlainText();
        QVERIFY2(diff.startsWith("In k.cpp") && diff.contains("-    y[0] = n;\n+    y[0] = -n;"), qPrintable(diff));
        auto& history = user.find<ChartView>("history");
        history.repaint();
        QCOMPARE(history.spots().size(), 1U);

        user.click("Restore the old run");
        QCOMPARE(user.editor().contents(), original);
        user.click("Undo");
        QCOMPARE(user.editor().contents(), edited);
        user.editor().undo();
        QCOMPARE(user.editor().contents(), original);
        user.click("Restore");
        QCOMPARE(user.editor().contents(), edited);
    }
};

const Suite benchmarksSuite("benchmarks", execute<BenchmarksTest>);

} // namespace lathe::test

#include "benchmarks_test.moc"
