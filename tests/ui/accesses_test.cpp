// The Accesses tab, against the real inspector.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/ui/accesses/accesses_tab.hpp>
#include <lathe/ui/accesses/footprint_chart.hpp>
#include <lathe/ui/accesses/inspections.hpp>
#include <lathe/ui/accesses/request_chart.hpp>
#include <lathe/ui/charts/chart_view.hpp>
#include <lathe/ui/state/tuning.hpp>

#include <QSlider>
#include <QTreeView>

#include <random>

namespace lathe::test {
using namespace ui;

class AccessesTest : public QObject {
    Q_OBJECT

    static Inspections& await(Driver& user) {
        Inspections& inspections = user.window().findChild<AccessesTab*>()->inspections();
        Driver::waitFor([&] { return inspections.idle(); }, "the inspector");
        return inspections;
    }

    static Inspections& inspectNow(Driver& user) {
        user.settle();
        user.press("Ctrl+Shift+I");
        return await(user);
    }

    template <typename Picture>
    static const Picture& pictureIn(Driver& user, const QString& view) {
        return dynamic_cast<const Picture&>(*user.find<ChartView>(view).chart());
    }

    /// "x read 1, tile written 1": how many elements of each memory the picture marks.
    static QString marked(Driver& user) {
        std::map<QString, int> counts;
        for (const FootprintChart::Touch& touch : pictureIn<FootprintChart>(user, "footprint").touches()) {
            const std::string& name = await(user).trace()->memories[touch.memory].name;
            ++counts[QString::fromStdString(name) + (touch.outside ? " outside" : touch.write ? " written" : " read")];
        }
        QStringList parts;
        for (const auto& entry : counts) {
            parts << QString("%1 %2").arg(entry.first).arg(entry.second);
        }
        return parts.join(", ");
    }

    static QString cell(Driver& user, const QString& table, int row, int column) {
        return user.find<QTreeView>(table).model()->index(row, column).data().toString();
    }

private slots:
    void init() { forgetUser(); }

    void aTuningStopsAnInspection() {
        Driver user;
        user.settle();
        Inspections& inspections = await(user);
        inspections.start();
        QVERIFY(!inspections.doing().isEmpty());
        user.window().tuning().start();
        QVERIFY(inspections.doing().isEmpty());
        user.window().tuning().stop();
    }

    void aTransposeLooksTheSameInBothLanguages_data() {
        QTest::addColumn<QString>("device");
        QTest::addColumn<QString>("simulator");
        QTest::newRow("CUDA") << "emulator"
                              << "on the emulator";
        QTest::newRow("OpenCL") << "opencl:0"
                                << "in Oclgrind";
    }

    void aTransposeLooksTheSameInBothLanguages() {
        QFETCH(QString, device);
        QFETCH(QString, simulator);
        Driver user;
        user.settle();
        user.workspace().chooseDevice(device.toStdString());
        inspectNow(user);
        QVERIFY(user.says(simulator));
        QCOMPARE(cell(user, "findings", 0, 0), "Uncoalesced");
        QCOMPARE(cell(user, "findings", 0, 1), "transpose.cl:8");
        // A warp is two rows of 16 threads, so it writes 16 pairs of neighbours.
        QCOMPARE(user.editor().marginNote(8), "16 sectors");
        QCOMPARE(user.workspace().diagnostics().size(), 1U);
        user.click("Show it");
        QCOMPARE(user.editor().currentLine(), 8);
        QCOMPARE(pictureIn<RequestChart>(user, "request").headline(), "16 sectors, where 4 would do");

        // Another variant outdates the figures.
        user.choose("Variant", "tiled");
        QVERIFY(user.says("The experiment has changed"));
        QCOMPARE(user.editor().marginNote(8), "");
        QVERIFY(user.workspace().diagnostics().empty());

        inspectNow(user);
        user.click("Threads");
        QCOMPARE(marked(user), "tile written 256, x read 256, y written 256");
        user.choose("Threads shown", "Thread");
        user.fill("Thread or warp", "3, 1");
        user.find<QSlider>("Barriers").setValue(1);
        QVERIFY(user.says("Before barrier 1 of 1"));
        QCOMPARE(marked(user), "tile written 1, x read 1");
        user.find<QSlider>("Barriers").setValue(2);
        QCOMPARE(marked(user), "tile read 1, y written 1");

        // What that thread reads from the tile, its mirror image wrote.
        auto& view = user.find<ChartView>("footprint");
        view.repaint();
        QTest::mouseClick(&view, Qt::LeftButton, {}, view.spots().back().area.center().toPoint());
        QCOMPARE(await(user).launch()->history->element, "tile[3][1]");
        QCOMPARE(cell(user, "element history", 0, 0), "write");
        QCOMPARE(cell(user, "element history", 0, 1), "transpose.cl:23");
        QCOMPARE(cell(user, "element history", 0, 2), "(1, 3)");

        user.fill("Element", "y[17, 35]");
        await(user);
        QCOMPARE(cell(user, "element history", 0, 2), "(3, 1)");
        QCOMPARE(cell(user, "element history", 0, 3), "(1, 2)");
        user.fill("Element", "z[1]");
        await(user);
        QVERIFY(user.says("no tensor or shared array 'z'"));
        user.fill("Block", "900, 0");
        QVERIFY(user.says("There is no block 900, 0"));
    }

    void anErrorLeadsToItsThread() {
        Driver user;
        user.settle();
        user.pasteIntoBlank("__global__ void shift(const float* x, float* y, int n) {\n"
                            "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                            "    if (i == 300) y[i] = x[-2];\n"
                            "}\n");
        const Inspections& inspections = inspectNow(user);
        QCOMPARE(cell(user, "findings", 0, 0), "Out of bounds");
        QCOMPARE(user.workspace().diagnostics().back().line, 3);
        user.click("Show it");
        await(user);
        QCOMPARE(inspections.trace()->group, 300 / total_of(inspections.launch()->group_size));
        QCOMPARE(marked(user), "x outside 1"); // The thread ends there.

        user.edit("x[-2]", "x[");
        inspectNow(user);
        QVERIFY(inspections.launch() == nullptr);
        QVERIFY(user.says("Compile error"));
    }

    void aPictureOfBanksHasARowForEachPass() {
        std::mt19937 random(8);
        for (int trial = 0; trial < 500; ++trial) {
            const std::uint32_t bytes = 1U << random() % 5;
            Request request{.lanes = static_cast<std::uint32_t>(random()) | 1U};
            std::generate(request.addresses.begin(), request.addresses.end(), [&] { return random() % 200 * bytes; });
            const RequestChart chart({"tile", MemorySpace::shared, false, bytes, {200}}, request, bytes);
            std::size_t rows = 0;
            for (const RequestChart::Piece& piece : chart.pieces()) {
                rows = std::max(rows, piece.row + 1);
            }
            QCOMPARE(rows, chart.cost().cost);
        }
    }
};

const Suite accessesSuite("accesses", execute<AccessesTest>);

} // namespace lathe::test

#include "accesses_test.moc"
