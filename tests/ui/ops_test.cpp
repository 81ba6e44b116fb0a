// Library ops in the window: the gallery, the generated form, and pipelines of steps.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/engine/engine.hpp>
#include <lathe/ui/tensors/tensor_view.hpp>

#include <QComboBox>
#include <QLineEdit>
#include <QScopeGuard>
#include <QTreeView>

namespace lathe::test {
using namespace ui;
namespace {

/// Searches the list of ops on show, and takes the first match.
void pickOp(Driver& user, const QString& action, const QString& name) {
    Driver::waitFor([&] { return user.workspace().runner().catalog() != nullptr; }, "the ops");
    user.fill(action, name);
    user.settle();
}

void openOp(Driver& user, const QString& name) {
    user.settle();
    user.press("Ctrl+N");
    user.click("Operations");
    pickOp(user, "Open as an experiment", name);
}

void addOp(Driver& user, const QString& name) {
    user.click("Add a step");
    pickOp(user, "Add as the last step", name);
}

QStringList stepsOf(const Run& run) {
    QStringList steps;
    for (const StepResult& step : run.steps) {
        steps << QString::fromStdString(step.name + " on " + step.device.substr(0, step.device.find(':')));
    }
    return steps;
}

} // namespace

const QAbstractItemModel& showOpTuning(Driver& user, const QString& device, const QString& op) {
    user.press("Ctrl+5");
    const auto& table = user.find<QTreeView>("op choices");
    user.openTab(*table.parentWidget());
    user.choose("tuned device", device);
    user.choose("tuned ops", op);
    return *table.model();
}

class OpsTest : public QObject {
    Q_OBJECT

private slots:
    void init() { forgetUser(); }

    void theGalleryShowsFormulasAndOpensACheckedExperiment() {
        Driver user;
        user.settle();
        user.press("Ctrl+Shift+O");
        user.settle();
        QTest::keyClicks(user.window().focusWidget(), "softmax");
        QVERIFY(user.says(QString::fromStdString(user.workspace().runner().op("softmax")->formula)
                              .section("; ", 0, 0)
                              .toHtmlEscaped()));
        user.press("Return");
        user.settle();
        QCOMPARE(user.workspace().title(), "softmax");
        COMPARE_STATUS(user.run(), Status::correct);
        QVERIFY(user.tensors().study().evidence.reference);
    }

    void theFormSetsAttributesAndTheImplementation() {
        Driver user;
        openOp(user, "softmax");
        user.choose("Device", "OpenCL");
        user.settle();
        user.run();
        const double along = user.tensors().study().statistics.max;
        user.fill("step.0.attributes.axis", "0");
        user.choose("step.0.implementation", "portable");
        QVERIFY(user.experimentText().contains("implementation = \"portable\""));
        COMPARE_STATUS(user.run(), Status::correct);
        QVERIFY(user.tensors().study().statistics.max != along);

        user.fill("step.0.attributes.axis", "9");
        const Run& refused = user.run();
        COMPARE_STATUS(refused, Status::invalid);
        QVERIFY(refused.message.find("axis") != std::string::npos);
    }

    void anAttributeWithChoicesIsAMenu() {
        Driver user;
        openOp(user, "gemm");
        auto& menu = user.find<QComboBox>("step.0.attributes.transA");
        QCOMPARE(menu.count(), 2);
        user.choose("step.0.attributes.transA", "1");
        QVERIFY(user.experimentText().contains("transA = 1"));
        user.choose("step.0.attributes.transA", "0");
        QVERIFY(!user.experimentText().contains("transA"));
    }

    void stepsAreAddedMovedPlacedAndRemoved() {
        Driver user;
        openOp(user, "softmax");
        user.choose("Device", "Native");
        addOp(user, "transpose");
        user.choose("step.0.device", "opencl");
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(stepsOf(user.workspace().shown()->run), (QStringList{"softmax on opencl", "transpose on native"}));
        QCOMPARE(user.tensors().study().evidence.name, "transposed");
        user.click("step.0.line");
        user.settle();
        QCOMPARE(user.tensors().study().evidence.name, "output");
        QVERIFY(user.tensors().study().statistics.finite > 0);

        user.click("step.1.earlier");
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(stepsOf(user.workspace().shown()->run), (QStringList{"transpose on native", "softmax on opencl"}));
        user.click("step.0.remove");
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(stepsOf(user.workspace().shown()->run), QStringList{"softmax on opencl"});
    }

    void aLongPipelineIsShownAPageAtATime() {
        const ScratchDirectory folder;
        std::string text = "format = 1\n[tensors]\nx = { type = 'f32', shape = [4], fill = 'ones' }\n";
        for (int step = 0; step < 45; ++step) {
            text += "[[step]]\nop = 'relu'\ninputs = ['x']\noutputs = ['y" + std::to_string(step) + "']\n";
        }
        write_file(folder.path() / "long.lathe.toml", {text});
        Driver user(folder.path() / "long.lathe.toml");
        user.settle();
        QVERIFY(user.says("y19") && !user.says("y20"));
        user.click("25 later");
        user.click("step.20.line");
        QVERIFY(!user.says("y19") && user.says("y39"));
        user.click("20 earlier");
        QVERIFY(user.says("y19"));
    }

    void aKernelOfOnesOwnFollowsAnOp_data() {
        QTest::addColumn<QString>("device");
        QTest::addColumn<QString>("file");
        QTest::newRow("native") << "Native"
                                << "step2.cpp";
        QTest::newRow("opencl") << "OpenCL"
                                << "step2.cl";
    }

    void aKernelOfOnesOwnFollowsAnOp() {
        QFETCH(QString, device);
        QFETCH(QString, file);
        const ScratchDirectory folder;
        Driver user;
        openOp(user, "softmax");
        user.choose("Device", device);
        user.press("Ctrl+I");
        user.click("New kernel");
        user.click("Run, then add it");
        user.settle();
        QCOMPARE(user.editor().objectName(), file);
        user.edit("= x[i]", "= -x[i]");
        user.document().saveAs(folder.path() / "both.lathe.toml");
        user.settle();
        QVERIFY(std::filesystem::exists(folder.path() / file.toStdString()));
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(user.tensors().study().evidence.name, "out");
        QVERIFY(user.tensors().study().statistics.max < 0);
    }

    void aCopyOfAnOpsKernelIsEditedAndStillChecked() {
        Driver user;
        openOp(user, "softmax");
        user.choose("Device", "Native");
        user.settle();
        user.click("Edit a copy");
        user.settle();
        QVERIFY2(user.editor().objectName().endsWith("softmax.cl"), qPrintable(user.editor().objectName()));
        QCOMPARE(user.workspace().device()->framework, "opencl");
        COMPARE_STATUS(user.run(), Status::correct);
        user.edit("#include <lathe/portable.h>", "#include <lathe/portable.h>\n#undef exp\n#define exp exp2");
        COMPARE_STATUS(user.run(), Status::wrong);
    }

    void anEditedCopyIsAdoptedOnlyWhileItIsRight() {
        Driver user;
        openOp(user, "scal");
        user.choose("Device", "OpenCL");
        user.settle();
        user.click("Edit a copy");
        user.settle();
        user.edit("#include \"packs.h\"", "#include \"packs.h\"\n#define store_pack(to, size, pack)");
        user.click("Adopt");
        user.waitToSay("The kernels were not adopted. scal/adopted/f32 failed");
        user.edit("#define store_pack(to, size, pack)", "// mine");
        user.click("Adopt");
        user.waitToSay("scal on opencl:0 now runs on these kernels");

        const QAbstractItemModel& choices = showOpTuning(user, "opencl", "scal");
        Driver::waitFor([&] { return choices.rowCount() == 1; }, "the adopted op");
        user.click("Use Lathe's kernels");
        Driver::waitFor([&] { return choices.rowCount() == 0; }, "Lathe's own kernels");
    }

    void opsAreTunedForADeviceAndForgotten() {
        Driver user;
        const QAbstractItemModel& choices = showOpTuning(user, "native", "gemv");
        user.click("Tune for this device");
        user.waitToSay("There is nothing to choose");
        user.choose("tuned ops", "conv");
        user.click("Tune for this device");
        user.settle();
        QCOMPARE(choices.rowCount(), 1);
        const QString way = choices.index(0, 3).data().toString();
        QVERIFY2(way.startsWith("onednn") || way == "openblas", qPrintable(way));
        user.click("Forget");
        Driver::waitFor([&] { return choices.rowCount() == 0; }, "an empty table");
    }

    void anOutsidePluginsOpIsListedAndRuns() {
        qputenv("LATHE_PLUGIN_PATH", (install_directory() / "tests" / "faulty-ops").c_str());
        const auto restore = qScopeGuard([] { qunsetenv("LATHE_PLUGIN_PATH"); });
        Driver user;
        openOp(user, "negate");
        user.choose("Device", "Native");
        user.settle();
        user.choose("step.0.implementation", "wrong");
        COMPARE_STATUS(user.run(), Status::wrong);
        user.choose("step.0.implementation", "right");
        COMPARE_STATUS(user.run(), Status::correct);

        user.press("Ctrl+5");
        user.press("Ctrl+F");
        QTest::keyClicks(user.window().focusWidget(), "negate");
        const QAbstractItemModel& support = *user.find<QTreeView>("ops").model();
        QCOMPARE(support.rowCount(), 1);
        QVERIFY(support.index(0, 2).data().toString().contains("right"));
        QCOMPARE(support.index(0, 3).data().toString(), "f32");
        QCOMPARE(support.index(0, 4).data().toString(), "none");
    }
};

const Suite opsSuite("ops", execute<OpsTest>);

} // namespace lathe::test

#include "ops_test.moc"
