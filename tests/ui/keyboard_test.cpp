// The window without a mouse, through a screen reader, and on a small screen.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/ui/bench/bench_page.hpp>
#include <lathe/ui/bench/drawer.hpp>
#include <lathe/ui/look/tab_order.hpp>
#include <lathe/ui/shell/sheet.hpp>
#include <lathe/ui/state/manuscript.hpp>

#include <QAccessible>
#include <QComboBox>
#include <QLineEdit>
#include <QMenuBar>
#include <QPushButton>
#include <QSplitter>

namespace lathe::test {
using namespace ui;

class KeyboardTest : public QObject {
    Q_OBJECT

    /// Goes once round with Tab, and gives what is amiss.
    static QStringList goRound(Driver& user, QWidget& scope, const QString& place) {
        user.settle();
        QStringList faults;
        QSet<QWidget*> seen;
        for (int step = 0; step < 500; ++step) {
            const auto* editor = qobject_cast<CodeEditor*>(user.window().focusWidget());
            user.press(editor != nullptr && !editor->isReadOnly() ? "Ctrl+M" : "Tab");
            QWidget* control = user.window().focusWidget();
            if (seen.contains(control)) {
                break;
            }
            seen << control;
            const QString what = place + ": " + control->metaObject()->className() + ' ' + control->objectName();
            if (QAccessible::queryAccessibleInterface(control)->text(QAccessible::Name).trimmed().isEmpty()) {
                faults << what + " has no name";
            }
            const auto rings = control->findChildren<QWidget*>("focus ring", Qt::FindDirectChildrenOnly);
            if (rings.isEmpty() || !rings.back()->isVisible() || !scope.isAncestorOf(control)) {
                faults << what + " does not show the focus, or is out of reach";
            }
        }
        for (QWidget* control : scope.findChildren<QWidget*>()) {
            if (control->isVisible() && control->isEnabled() && (control->focusPolicy() & Qt::TabFocus) != 0 &&
                control->focusProxy() == nullptr && !control->inherits("QScrollArea") && !seen.contains(control)) {
                faults << place + ": " + control->metaObject()->className() + ' ' + control->objectName() +
                              " is never reached";
            }
        }
        if (const QSize least = user.window().minimumSizeHint(); least.width() > 1358 || least.height() > 700) {
            faults << QString("%1 needs %2×%3").arg(place).arg(least.width()).arg(least.height());
        }
        return faults;
    }

    static QWidget& sheetOf(Driver& user) {
        for (QObject* child : user.window().children()) {
            if (auto* sheet = dynamic_cast<Sheet*>(child); sheet != nullptr && sheet->isVisible()) {
                return *sheet;
            }
        }
        throw std::runtime_error("no sheet is on show");
    }

private slots:
    void init() { forgetUser(); }

    void tabReachesEveryControlOfEveryModeAndEachHasAName() {
        Driver user;
        user.settle();
        COMPARE_STATUS(user.run(), Status::correct);
        user.press("Ctrl+H");
        QStringList faults;
        for (const char* mode : {"Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+1"}) {
            user.press(mode);
            faults << goRound(user, user.window(), mode);
            for (QTabWidget* tabs : user.window().findChildren<QTabWidget*>()) {
                for (int index = tabs->isVisible() ? tabs->count() - 1 : -1; index >= 0; --index) {
                    tabs->setCurrentIndex(index);
                    faults << goRound(user, user.window(), tabs->tabText(index));
                }
            }
        }
        for (const char* keys : {"Ctrl+N", "Ctrl+Shift+O", "Ctrl+I", "Ctrl+,", "Ctrl+Shift+R", "Ctrl+Shift+H"}) {
            user.press(keys);
            faults << goRound(user, sheetOf(user), keys);
            user.press("Esc");
        }
        QVERIFY2(faults.isEmpty(), qPrintable(faults.join('\n')));
    }

    void aLongTitleAndWorkUnderWayFitASmallScreen() {
        Driver user(examplesDirectory() / "gemm" / "gemm.lathe.toml");
        user.settle();
        user.press("Ctrl+R");
        user.waitToSay("…");
        user.press("Shift+F5");
        user.settle();
        QCOMPARE(user.window().width(), 1366);
        auto& stop = user.find<QPushButton>("Stop");
        QVERIFY(stop.width() >= stop.sizeHint().width());
        user.window().resize(1800, 768);
        Driver::waitFor([&] { return !user.find<QPushButton>("Run on all devices").text().isEmpty(); },
                        "every caption");
    }

    void aNarrowFormBreaksItsRows() {
        Driver user;
        user.settle();
        const auto line = [&](const char* id) { return user.find<QLineEdit>(id).y(); };
        QCOMPARE(line("step.0.args.2"), line("step.0.args.0"));
        user.window().bench().findChild<QSplitter*>()->setSizes({0, 440, 850});
        Driver::waitFor([&] { return line("step.0.args.0") > 0 && line("step.0.args.2") > line("step.0.args.0"); },
                        "two rows");
    }

    void aMessageWrapsToTheEditorsWidth() {
        const char* message = "a warp's read of tile has 32-way bank conflicts: it takes 32 passes where 1 would do";
        CodeEditor editor(Dialect::cuda, "int i;\n");
        editor.resize(1000, 200);
        editor.show();
        editor.showDiagnostics({{.line = 1, .message = message}});
        QCOMPARE(editor.annotation(0).trimmed(), message);
        editor.resize(300, 200);
        Driver::waitFor([&] { return editor.annotation(0).count('\n') >= 2; }, "three lines");
        QCOMPARE(editor.annotation(0).simplified(), message);
    }

    void theFormFollowsTheEditor() {
        Driver user;
        user.settle();
        user.editor().setFocus();
        user.press("Ctrl+M");
        QCOMPARE(user.window().focusWidget()->objectName(), "tensors.x.type");
        user.press("Tab");
        QCOMPARE(user.window().focusWidget()->accessibleName(), "TENSORS, x, shape");
        user.press("Shift+Backtab");
        user.press("Shift+Backtab");
        QCOMPARE(user.window().focusWidget(), &user.editor());
    }

    void undoInTheFormTakesBackTheFormsChangeAndLeavesTheKernel() {
        Driver user(examplesDirectory() / "saxpy" / "saxpy.lathe.toml");
        user.settle();
        user.editor().append("// mine\n");
        const QString before = user.experimentText();
        user.fill("sizes.n", "4321");
        user.settle();
        const QString after = user.experimentText();
        QVERIFY(after.contains("4321"));

        user.press("Ctrl+Z");
        user.settle();
        QCOMPARE(user.experimentText(), before);
        QVERIFY(user.find<QLineEdit>("sizes.n").text() != "4321");
        user.press("Ctrl+Shift+Z");
        user.settle();
        QCOMPARE(user.experimentText(), after);

        // What is still being typed goes first.
        QTest::keyClicks(user.window().focusWidget(), "9");
        user.press("Ctrl+Z");
        QCOMPARE(user.find<QLineEdit>("sizes.n").text(), "4321");
        QCOMPARE(user.experimentText(), after);

        user.find<QComboBox>("tensors.x.type").setFocus();
        user.choose("tensors.x.type", "f64");
        user.settle();
        QVERIFY(user.experimentText() != after);
        user.press("Ctrl+Z");
        QCOMPARE(user.experimentText(), after);
        QVERIFY(user.editor().text().endsWith("// mine\n"));
    }

    void noTwoEntriesOfAMenuShareALetter() {
        Driver user;
        QStringList clashes;
        for (const QAction* title : user.window().menuBar()->actions()) {
            QSet<QKeySequence> taken;
            for (const QAction* action : title->menu()->actions()) {
                const QKeySequence letter = QKeySequence::mnemonic(action->text());
                if (!letter.isEmpty() && taken.contains(letter)) {
                    clashes << action->text();
                }
                taken << letter;
            }
        }
        QCOMPARE(clashes, QStringList());
    }
};

const Suite keyboardSuite("keyboard", execute<KeyboardTest>);

} // namespace lathe::test

#include "keyboard_test.moc"
