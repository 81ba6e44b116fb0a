// The settings, and what else the window remembers or finds for its user.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/ui/look/theme.hpp>
#include <lathe/ui/state/manuscript.hpp>
#include <lathe/ui/state/preferences.hpp>

#include <QLabel>
#include <QMenu>
#include <QSpinBox>
#include <QTextLayout>

namespace lathe::test {
using namespace ui;

class SettingsTest : public QObject {
    Q_OBJECT

    static void search(Driver& user, const QString& words) {
        user.press("Ctrl+K");
        QTest::keyClicks(user.window().focusWidget(), words);
        user.press("Return");
    }

    static void toggleRerunning(Driver& user) {
        user.press("Ctrl+,");
        user.click("Run as soon as it compiles");
        user.press("Esc");
    }

private slots:
    void init() {
        Theme::instance().apply(true, 100);
        forgetUser();
    }

    void aChangeAppliesAndIsSavedAtOnce() {
        Driver user;
        user.settle();
        const int lineHeight = user.editor().textHeight(0);
        user.press("Ctrl+,");
        user.fill("Font size", "20");
        user.fill("Tab width", "2");
        user.fill("Time limit for a launch", "60");
        user.click("Wrap them");
        user.choose("Theme", "Light");
        QVERIFY(user.editor().textHeight(0) > lineHeight);
        QCOMPARE(user.editor().tabWidth(), 2);
        QCOMPARE(user.editor().wrapMode(), QsciScintilla::WrapWord);
        QCOMPARE(user.workspace().timeout(), 60);
        QVERIFY(user.window().findChild<QAction*>("60 seconds")->isChecked());
        QVERIFY(!Theme::instance().dark());
        QVERIFY(!loadAppearance().dark);

        // The first is still open, and follows what the second changes.
        Driver second;
        QCOMPARE(second.editor().tabWidth(), 2);
        QCOMPARE(second.workspace().timeout(), 60);
        second.press("Ctrl+,");
        second.click("Restore defaults");
        QCOMPARE(user.editor().textHeight(0), lineHeight);
        QCOMPARE(user.find<QSpinBox>("Tab width").value(), 4);
        QCOMPARE(user.workspace().timeout(), Workspace::defaultTimeout);
        QVERIFY(loadAppearance().dark);
    }

    void nonsenseInTheFileGivesWayToTheDefaults() {
        storePreference("code_pixels", "huge");
        storePreference("tab_width", -3);
        storePreference("timeout", 60.0); // A whole number that is stored as a real one.
        QCOMPARE(loadSettings().codePixels, 13);
        QCOMPARE(loadSettings().tabWidth, 4);
        QCOMPARE(loadSettings().timeoutSeconds, 60);
    }

    void anEditThatCompilesRunsOnlyWhenThatIsAskedFor() {
        Driver user;
        user.settle();
        user.edit("x[row * columns + column]", "x[column + row * columns]");
        user.settle();
        QVERIFY(!user.workspace().shown());

        toggleRerunning(user);
        user.edit("x[column + row * columns]", "x[nowhere]");
        user.settle();
        QVERIFY(!user.workspace().shown());
        user.edit("nowhere", "0");
        Driver::waitFor([&] { return user.workspace().shown() != nullptr; }, "a run");
        user.settle();
        COMPARE_STATUS(user.workspace().shown()->run, Status::wrong);
        QCOMPARE(user.workspace().history().runs().size(), 1U);

        user.document().open(examplesDirectory() / "saxpy" / "saxpy.lathe.toml");
        user.settle();
        QVERIFY(!user.workspace().shown());
    }

    void clearingTensorsKeepsTheRuns() {
        Driver user;
        user.settle();
        COMPARE_STATUS(user.run(), Status::correct);
        QVERIFY(!std::filesystem::is_empty(data_directory() / "tensors"));
        search(user, "preferences");
        auto& size = user.find<QLabel>("size of tensors");
        Driver::waitFor([&] { return !size.text().isEmpty(); }, "the size");
        QVERIFY(size.text() != "0 B");
        user.click("clear tensors");
        Driver::waitFor([&] { return size.text() == "0 B"; }, "an empty folder");
        QVERIFY(std::filesystem::is_empty(data_directory() / "tensors"));
        user.press("Esc");
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(user.workspace().history().runs().size(), 2U);
    }

    void anotherVariantKeepsTheDeviceThatNobodyChose() {
        Driver user(examplesDirectory() / "gemm" / "gemm.lathe.toml");
        user.settle();
        const std::string first = user.workspace().device().value().id();
        search(user, "variant library");
        user.settle();
        QCOMPARE(user.workspace().choices().variant, "library");
        QCOMPARE(user.workspace().device().value().id(), first);
    }

    void searchReachesRecentFilesAndTabsAndPutsTheBestNameFirst() {
        Driver user;
        user.settle();
        user.document().open(examplesDirectory() / "saxpy" / "saxpy.lathe.toml");
        auto* recent = user.window().findChild<QMenu*>("recent");
        Driver::waitFor([&] { return recent->actions().size() == 4; }, "two recent files");
        search(user, "recent transpose");
        Driver::waitFor([&] { return user.document().manuscript().path == firstExample(); }, "the first example");
        user.settle();

        // "Export the program, tuning, trace or report" comes earlier in the menus.
        search(user, "report");
        QVERIFY(user.says("PREVIEW"));
        search(user, "roofline");
        QVERIFY(user.find<QWidget>("roofline tab").isVisible());

        search(user, "variant tiled");
        QCOMPARE(user.workspace().choices().variant, "tiled");
        search(user, "device native");
        QCOMPARE(user.workspace().choices().device, "native:0");

        search(user, "gemm");
        Driver::waitFor([&] { return user.document().manuscript().path.filename() == "gemm.lathe.toml"; },
                        "the example");
        user.settle();

        search(user, "recent clear");
        QVERIFY(recentExperiments().empty());
    }

    void changingTheThemeKeepsThePlaceInTheEditor() {
        Driver user;
        user.settle();
        user.editor().setFirstVisibleLine(6);
        user.press("Ctrl+T");
        user.settle();
        QCOMPARE(user.editor().firstVisibleLine(), 6);
    }

    void codeHasNoLigatures() {
        const auto glyphsOf = [](const QString& text) {
            QTextLayout layout(text, codeFont());
            layout.beginLayout();
            layout.createLine();
            layout.endLayout();
            return layout.glyphRuns().front().glyphIndexes();
        };
        QCOMPARE(glyphsOf("<="), glyphsOf("<") + glyphsOf("="));
    }
};

const Suite settingsSuite("settings", execute<SettingsTest>);

} // namespace lathe::test

#include "settings_test.moc"
