// The Tune mode, on a kernel whose time follows its parameters.
#include "driver.hpp"
#include "suites.hpp"
#include "support/text.hpp"

#include <lathe/base/files.hpp>
#include <lathe/ui/bench/bench_page.hpp>
#include <lathe/ui/charts/chart_view.hpp>
#include <lathe/ui/state/tuning.hpp>
#include <lathe/ui/tune/results_model.hpp>
#include <lathe/ui/tune/tune_page.hpp>

#include <QAction>
#include <QClipboard>
#include <QFileDialog>
#include <QSlider>
#include <QTreeView>

namespace lathe::test {
using namespace ui;
namespace {

/// Sleeping, unlike computing, takes the same time on a busy machine. With WAIT 2 it is wrong.
std::filesystem::path writeSleeper(const ScratchDirectory& folder, const std::string& waits) {
    write_file(folder.path() / "k.cpp", {R"cpp(#include <unistd.h>
#define SPARE 4
extern "C" void k(float* y, long n) {
    usleep(WAIT * 1000);
    for (long i = 0; i < n; ++i) y[i] = WAIT == 2 ? 0 : SPARE / SPARE;
}
)cpp"});
    write_file(folder.path() / "k.lathe.toml", {"format = 1\n[params]\nWAIT = ", waits, R"toml( # milliseconds
[tensors]
y = { type = "f32", shape = [64] }
[[step]]
source = "k.cpp"
args = ["y", 64]
[[check]]
tensor = "y"
equals = "1"
)toml"});
    return folder.path() / "k.lathe.toml";
}

const TuningResult& sweepOf(Driver& user) {
    return user.window().tuning().findings()->result;
}

QStringList columnOf(Driver& user, int column) {
    const QAbstractItemModel& table = *user.find<QTreeView>("results").model();
    QStringList cells;
    for (int line = 0; line < table.rowCount(); ++line) {
        cells << table.index(line, column).data().toString();
    }
    return cells;
}

/// Answers the file dialog on show, and gives what is written.
std::string saveAs(Driver& user, const std::filesystem::path& file) {
    auto& dialog = *user.window().findChildren<QFileDialog*>().back();
    emit dialog.fileSelected(file.c_str());
    dialog.close();
    user.settle();
    return text_of(file);
}

} // namespace

class TuneTest : public QObject {
    Q_OBJECT

private slots:
    void init() { forgetUser(); }

    void tunesStopsResumesAndApplies() {
        const ScratchDirectory folder;
        const auto file = writeSleeper(folder, "[40, 80, 2, 70, 3, 60, 50, 90]");
        std::vector<std::int64_t> finished;
        {
            Driver user(file);
            user.press("Ctrl+2");
            user.settle();
            QVERIFY(user.says("8 configurations"));
            user.click("start");
            Driver::waitFor([&] { return !sweepOf(user).rows.empty(); }, "a row");
            user.click("start");
            user.settle();
            QVERIFY(sweepOf(user).stopped && !sweepOf(user).confirmed);
            for (const TuningRow& row : sweepOf(user).rows) {
                finished.push_back(row.finished_at);
            }
        }
        Driver user(file);
        user.press("Ctrl+2");
        user.settle();
        QCOMPARE(sweepOf(user).rows.size(), finished.size());
        user.click("Resume");
        user.settle();
        QCOMPARE(sweepOf(user).rows.size(), 8U);
        for (std::size_t row = 0; row < finished.size(); ++row) {
            QCOMPARE(sweepOf(user).rows[row].finished_at, finished[row]);
        }
        QVERIFY(user.says("WAIT=3") && user.says("faster than the default") && user.says("1 failed"));
        QCOMPARE(columnOf(user, ResultsModel::verdictColumn).back(), "Wrong");
        QVERIFY(columnOf(user, ResultsModel::firstParameterColumn + 1).back().contains("y"));
        for (const char* name : {"progress", "landscape", "configurations", "leaders"}) {
            QTRY_VERIFY2(!user.find<ChartView>(name).spots().empty(), name);
        }

        user.press("Ctrl+K"); // It finds the page's buttons too.
        QTest::keyClicks(user.window().focusWidget(), "apply best\r");
        user.settle();
        QVERIFY2(user.experimentText().contains(QRegularExpression(R"(WAIT = \[3, .*# milliseconds)")),
                 qPrintable(user.experimentText()));
        QCOMPARE(sweepOf(user).rows.size(), 8U);
        QVERIFY(user.says("is now the default"));
        const Run& run = user.run();
        COMPARE_STATUS(run, Status::correct);
        QVERIFY(!user.says("is now the default"));
        QCOMPARE(run.values.at(0).second, "3");
    }

    void theGemmExampleGoesFromItsDefaultToItsBest() {
        Driver user(examplesDirectory() / "gemm" / "gemm.lathe.toml");
        user.settle();
        user.choose("Device", "Native");
        user.press("Ctrl+2");
        user.settle();
        user.click("start");
        Driver::waitFor([&] { return sweepOf(user).rows.size() >= 4; }, "four rows");
        user.click("Finish now");
        user.settle();
        const TuningResult result = sweepOf(user);
        QVERIFY(result.confirmed && result.rows.size() < 100 && result.rows.at(result.default_row.value()).finalist);

        user.window().tuning().applyRow(result.best.value());
        user.settle();
        const Run& run = user.run();
        COMPARE_STATUS(run, Status::correct);
        const std::map<std::string, std::string> ran(run.values.begin(), run.values.end());
        for (const auto& best : result.values_of(result.rows[*result.best].point)) {
            QCOMPARE(ran.at(best.first), best.second);
        }
    }

    void theCountFollowsParametersRestrictionsAndOffers() {
        const ScratchDirectory folder;
        Driver user(writeSleeper(folder, "[5]"));
        user.press("Ctrl+2");
        user.settle();
        QVERIFY(user.says("Nothing to tune"));
        user.fill("space.WAIT", "5, 6, 7");
        user.fill("new parameter", "B = range(10)");
        user.settle();
        QVERIFY(user.says("30 configurations"));
        user.fill("new restriction", "B < WAIT");
        user.settle();
        QVERIFY(user.says("18 configurations") && user.says("Of 30"));
        user.fill("budget", "4");
        QVERIFY(user.says("will try 4"));
        user.fill("restrictions.0", "B < WAITS");
        user.settle();
        QVERIFY(user.says("WAITS"));
        user.click("restrictions.0.remove");
        user.settle();

        const std::size_t offered = user.window().tuning().space().offers.at(0).values.size();
        user.click("offer.SPARE");
        user.settle();
        QVERIFY(user.says(QString("%1 configurations").arg(30 * offered)));
        user.window().findChild<QAction*>("Undo")->trigger();
        user.settle();
        QVERIFY(user.says("30 configurations"));
        const QString before = user.experimentText();
        user.fill("new parameter", "no name = 1");
        QCOMPARE(user.experimentText(), before);
    }

    void aRowOpensInBenchAndResultsAreExported() {
        const ScratchDirectory folder;
        Driver user(writeSleeper(folder, "[30, 2, 3]"));
        user.settle();
        user.press("F6");
        user.settle();
        user.window().findChild<QAction*>("Copy the best as -D flags")->trigger();
        QCOMPARE(QApplication::clipboard()->text(), "-DWAIT=3");
        user.window().findChild<QAction*>("The best as a header")->trigger();
        QVERIFY(saveAs(user, folder.path() / "best.h").find("#define WAIT 3") != std::string::npos);
        user.click("save progress");
        QVERIFY(saveAs(user, folder.path() / "progress.pdf").starts_with("%PDF"));
        user.window().findChild<QAction*>("All results as T4")->trigger();
        saveAs(user, folder.path() / "t4.json");

        auto& table = user.find<QTreeView>("results");
        table.sortByColumn(ResultsModel::firstParameterColumn, Qt::AscendingOrder);
        QCOMPARE(columnOf(user, ResultsModel::firstParameterColumn), (QStringList{"2", "3", "30"}));
        table.setCurrentIndex(table.model()->index(0, 0));
        user.click("Open in Bench");
        user.settle();
        QVERIFY(user.window().bench().isVisible());
        COMPARE_STATUS(user.workspace().shown()->run, Status::wrong);

        user.window().open(folder.path() / "t4.json");
        user.settle();
        QTRY_VERIFY(user.says("3 recorded") && user.says("WAIT=3"));
    }

    void aParameterInBenchRunsWhenMoved() {
        const ScratchDirectory folder;
        Driver user(writeSleeper(folder, "[5, 1, 2, 3, 4, 6, 7, 8]"));
        user.settle();
        user.find<QWidget>("choices.WAIT").findChild<QSlider*>()->setValue(1);
        user.settle();
        COMPARE_STATUS(user.workspace().shown()->run, Status::wrong);
        QVERIFY(!user.document().manuscript().modified());
    }

    void anInterruptedCacheIsBrowsedAndReplayed() {
        const ScratchDirectory folder;
        QString cache = R"({"device_name": "Some GPU", "kernel_name": "k", "tune_params_keys": ["a", "b"],
            "tune_params": {"a": [1, 2, 3, 4, 5], "b": [1, 2, 3, 4]}, "cache": {)";
        for (int index = 0; index < 20; ++index) {
            const int a = index / 4 + 1;
            const int b = index % 4 + 1;
            cache += QString(R"("%1,%2": {"a": %1, "b": %2, "time": %3},)")
                         .arg(a)
                         .arg(b)
                         .arg(index == 0 ? "\"RuntimeFailedConfig\"" : QString::number(10 * a + b));
        }
        write_file(folder.path() / "cache.json", {cache.toStdString()});
        Driver user(folder.path() / "cache.json");
        user.waitToSay("20 recorded");
        QVERIFY(user.says("a=1  b=2") && user.says("1 failed") && user.says("cut off"));
        QCOMPARE(user.window().tuning().findings()->byImportance().front(), 0U);
        user.fill("budget", "6");
        user.click("Replay");
        user.settle();
        QVERIFY(user.says("6 replayed") && user.says("of the recorded optimum"));
        user.click("Show all");
        QCOMPARE(columnOf(user, 0).size(), 20);
        user.click("Close the recording");
        user.settle();
        QVERIFY(sweepOf(user).rows.empty());

        write_file(folder.path() / "broken.json", {"{\"cache\": [[["});
        user.window().open(folder.path() / "broken.json");
        user.settle();
        QVERIFY(user.says("broken.json") && !user.says("Reading") && !user.window().tuning().recording());
    }

    void aT1ProblemOpensAndTunes() {
        const ScratchDirectory folder;
        write_file(folder.path() / "twice.cl", {"kernel void twice(global const float* x, global float* y) {\n"
                                                "    y[get_global_id(0)] = 2 * x[get_global_id(0)];\n}\n"});
        const std::vector<float> values(256, 1.5F);
        write_file(folder.path() / "x.bin", {{reinterpret_cast<const char*>(values.data()), 256 * sizeof(float)}});
        write_file(folder.path() / "twice.json", {R"json({
            "ConfigurationSpace": {"Conditions": [],
                "TuningParameters": [{"Name": "GROUP", "Type": "uint", "Values": "[16, 32]"}]},
            "KernelSpecification": {"Language": "OpenCL", "KernelName": "twice", "KernelFile": "twice.cl",
                "GlobalSizeType": "OpenCL", "GlobalSize": {"X": "256"}, "LocalSize": {"X": "GROUP"},
                "Arguments": [{"Name": "x", "Type": "float", "MemoryType": "Vector", "AccessType": "ReadOnly",
                               "Size": 256, "FillType": "BinaryRaw", "DataSource": "x.bin"},
                              {"Name": "y", "Type": "float", "MemoryType": "Vector", "AccessType": "WriteOnly",
                               "Size": 256, "FillType": "Constant", "FillValue": 0}]}})json"});
        Driver user;
        user.settle();
        user.window().open(folder.path() / "twice.json");
        user.waitToSay("2 configurations");
        QCOMPARE(user.document().manuscript().files.size(), 2U);
        user.click("start");
        user.settle();
        QCOMPARE(columnOf(user, 0).size(), 2);
        QVERIFY(sweepOf(user).best);
        QVERIFY(user.says("compared with the default"));
        user.press("Ctrl+S");
        user.settle();
        QCOMPARE(Project::open(folder.path() / "twice.lathe.toml").parse().params.size(), 1U);
    }
};

const Suite tuneSuite("tune", execute<TuneTest>);

} // namespace lathe::test

#include "tune_test.moc"
