// Kernels as people find them: pasted or opened bare, with mistakes, missing defines and missing headers.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/base/files.hpp>
#include <lathe/ui/bench/assembly_view.hpp>
#include <lathe/ui/editor/fix_bar.hpp>
#include <lathe/ui/state/errands.hpp>
#include <lathe/ui/tensors/tensor_view.hpp>

#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace lathe::test {
using namespace ui;
namespace {

constexpr const char* scale = "kernel void scale(global const float* x, global float* y, float a, int n) {\n"
                              "    int i = get_global_id(0);\n"
                              "    if (i < n) y[i] = a * x[i];\n"
                              "}\n";

} // namespace

class SourcesTest : public QObject {
    Q_OBJECT

private slots:
    void init() { forgetUser(); }

    void aPastedKernelGivesAPicture_data() {
        QTest::addColumn<QString>("kernel");
        QTest::addColumn<QString>("file");
        QTest::newRow("opencl") << scale << "kernel.cl";
        QTest::newRow("c++") << "extern \"C\" void twice(const float* x, float* y, int n) {\n"
                                "    for (int i = 0; i < n; ++i) y[i] = 2 * x[i];\n}\n"
                             << "kernel.cpp";
    }

    void aPastedKernelGivesAPicture() {
        QFETCH(QString, kernel);
        QFETCH(QString, file);
        Driver user;
        user.settle();
        user.pasteIntoBlank(kernel);
        COMPARE_STATUS(user.run(), Status::unchecked);
        QCOMPARE(user.editor().objectName(), file);
        const Study& study = user.tensors().study();
        QCOMPARE(study.evidence.name, "y");
        QCOMPARE(study.statistics.finite, study.evidence.spec.size());
        QVERIFY(study.statistics.max > study.statistics.min);
        QVERIFY(!user.tensors().map(outputAspect).raster().image.isNull());
        QVERIFY(!user.workspace().stale());
        QCOMPARE(user.find<QLineEdit>("step.0.args.1").text(), "y");
    }

    void correctionsOutliveAChangedSignature() {
        Driver user;
        user.settle();
        user.pasteIntoBlank(scale);
        user.settle();
        user.fill("step.0.args.2", "7");
        user.fill("check.y", "7 * x");
        COMPARE_STATUS(user.run(), Status::correct);
        user.edit("(global const", "(int unused, global const");
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(user.find<QLineEdit>("step.0.args.3").text(), "7");
    }

    void oneOfSeveralKernelsIsPicked() {
        Driver user;
        user.settle();
        user.pasteIntoBlank(QString(scale) + "kernel void mark(global int* out) { out[get_global_id(0)] = 5; }\n");
        QCOMPARE(user.run().steps.at(0).name, "scale");
        user.choose("step.0.kernel", "mark");
        COMPARE_STATUS(user.run(), Status::unchecked);
        QCOMPARE(user.tensors().study().evidence.name, "out");
        QCOMPARE(user.tensors().study().statistics.max, 5);
    }

    void typingCompilesAndMarksMistakes() {
        Driver user;
        user.settle();
        user.edit("= x[row * columns", "= z[row * columns");
        const int line = user.editor().currentLine();
        user.editor().goTo(1);
        user.settle();
        QVERIFY(!user.workspace().shown());
        QVERIFY(user.editor().annotation(line - 1).contains("z"));
        user.press("F8");
        QCOMPARE(user.editor().currentLine(), line);
        user.press("Ctrl+Z");
        user.settle();
        QVERIFY(user.workspace().diagnostics().empty());
    }

    void aMissingDefineAndHeaderAreSupplied() {
        const ScratchDirectory folder;
        write_file(folder.path() / "include" / "value.h", {"float value(void) { return 2 * FACTOR; }\n"});
        write_file(folder.path() / "k.cl",
                   {"#include \"value.h\"\nkernel void k(global float* y) { y[get_global_id(0)] = value(); }\n"});
        Driver user(folder.path() / "k.cl");
        user.settle();
        QVERIFY(user.says("value.h was not found"));
        user.find<FixBar>().addIncludeFolder(folder.path() / "include");
        user.settle();
        QVERIFY(user.says("FACTOR is not defined"));
        user.press("F8");
        QCOMPARE(user.editor().objectName(), "include/value.h");
        QTest::keyClicks(user.find<FixBar>().findChild<QLineEdit*>(), "21\r");
        COMPARE_STATUS(user.run(), Status::unchecked);
        QCOMPARE(user.tensors().study().statistics.max, 42);
    }

    void whatAKernelPrintsIsInTheLog() {
        Driver user;
        user.settle();
        user.pasteIntoBlank(QString(scale).replace("    if", "    if (i == 3) printf(\"<b>item %d\\n\", i);\n    if"));
        user.run();
        QCOMPARE(user.find<QPlainTextEdit>().toPlainText().count("<b>item 3"), 1);
    }

    void anOutputBecomesTheReferenceAndMovesWithTheExperiment() {
        const ScratchDirectory folder;
        Driver user;
        user.settle();
        user.pasteIntoBlank(scale);
        user.run();
        user.click("Use as reference");
        Driver::waitFor([&] { return !user.workspace().experiment().checks.empty(); }, "the check");
        COMPARE_STATUS(user.run(), Status::correct);

        user.document().saveAs(folder.path() / "scale.lathe.toml");
        user.settle();
        QCOMPARE(user.workspace().history().runs().size(), 2U);
        std::filesystem::remove_all(referencesDirectory());
        user.edit("a * x[i]", "a + x[i]");
        COMPARE_STATUS(user.run(), Status::wrong);
    }

    void aRunIsExportedAsAProgram() {
        const ScratchDirectory folder;
        Driver user;
        user.settle();
        user.press("Ctrl+E");
        QVERIFY(user.says("Run the experiment first"));
        user.run();
        user.window().errands().exportProgram(folder.path() / "program");
        user.waitToSay(folder.path().c_str());
        QVERIFY(std::filesystem::exists(folder.path() / "program" / "main.cpp"));
    }

    void assemblyIsLinkedToItsSourceBothWays() {
        Driver user;
        user.choose("Device", "Native");
        user.press("Ctrl+Shift+A");
        user.settle();
        auto& view = user.find<AssemblyView>();
        CodeEditor& listing = *view.findChild<CodeEditor*>();
        const std::vector<Assembly::Line>& lines = view.assembly().lines;
        constexpr int store = 5;
        const auto found =
            std::find_if(lines.begin(), lines.end(), [](const auto& line) { return line.line == store; });
        QVERIFY(found != lines.end());
        const auto index = static_cast<int>(found - lines.begin());

        QCOMPARE(listing.markersAtLine(index), 0U);
        user.editor().goTo(store);
        QTRY_VERIFY(listing.markersAtLine(index) != 0);
        user.editor().goTo(1);
        listing.goTo(index + 1);
        QTRY_COMPARE(user.editor().currentLine(), store);
    }

    void eachStepOfOneNameHasItsOwnAssembly() {
        const ScratchDirectory folder;
        write_file(folder.path() / "k.cpp", {"extern \"C\" void k(int* y) { y[0] = VALUE; }"});
        write_file(folder.path() / "k.lathe.toml",
                   {"format = 1\n[tensors]\ny = { type = 'i32', shape = [1] }\n"
                    "[[step]]\nsource = 'k.cpp'\nargs = ['y']\noptions = ['-DVALUE=1234']\n"
                    "[[step]]\nsource = 'k.cpp'\nargs = ['y']\noptions = ['-DVALUE=5678']\n"});
        Driver user(folder.path() / "k.lathe.toml");
        user.settle();
        user.press("Ctrl+Shift+A");
        user.settle();
        user.choose("Language", "2 k: ");
        QVERIFY(user.find<AssemblyView>().assembly().text().find("5678") != std::string::npos);
    }

    void cudaCompilesForAGpuThatIsNotHere() {
        Driver user;
        user.settle();
        user.pasteIntoBlank(
            "__global__ void twice(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }\n");
        user.press("Ctrl+Shift+A");
        user.settle();
        QCOMPARE(user.editor().objectName(), "kernel.cu");
        if (user.find<QComboBox>("Architecture").count() == 1) {
            QSKIP("no CUDA compiler is installed");
        }
        user.choose("Architecture", "sm_80");
        user.settle();
        user.choose("Language", "PTX");
        QVERIFY(user.find<AssemblyView>().assembly().text().find(".target sm_80") != std::string::npos);
        QVERIFY(user.says("registers"));
    }
};

const Suite sourcesSuite("sources", execute<SourcesTest>);

} // namespace lathe::test

#include "sources_test.moc"
