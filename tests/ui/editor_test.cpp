// The editor by itself: no worker runs here.
#include "suites.hpp"

#include <lathe/ui/editor/code_editor.hpp>
#include <lathe/ui/editor/find_bar.hpp>

#include <QAbstractItemModelTester>
#include <QAbstractItemView>
#include <QCompleter>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

namespace lathe::test {
using namespace ui;

class EditorTest : public QObject {
    Q_OBJECT

private slots:
    void bytesComeBackAsTheyWere() {
        const std::string bytes = "\xEF\xBB\xBF// caf\xE9\r\nint a;\r\n";
        CodeEditor editor(Dialect::opencl, bytes);
        QCOMPARE(editor.contents(), bytes);
        editor.goTo(1);
        QTest::keyClicks(&editor, "b;\r");
        QCOMPARE(editor.contents(), "\xEF\xBB\xBF"
                                    "b;\r\n// caf\xE9\r\nint a;\r\n");
    }

    void anOutsideChangeKeepsTheCursorAndCanBeUndone() {
        CodeEditor editor(Dialect::toml, "a = 1\nb = 2\nc = 3\n");
        editor.goTo(3);
        editor.setContents("a = 1\nx = 0\nb = 22\nc = 3\n");
        QCOMPARE(editor.currentLine(), 4);
        editor.undo();
        QCOMPARE(editor.contents(), "a = 1\nb = 2\nc = 3\n");
    }

    void blocksIndentAsTheyAreTyped() {
        CodeEditor editor(Dialect::cpp, "");
        QTest::keyClicks(&editor, "void f() {\rif (a) {\rb;\r}\rc;\r}");
        QCOMPARE(editor.contents(), "void f() {\n    if (a) {\n        b;\n    }\n    c;\n}");
    }

    void commentsToggle() {
        const std::string code = "  a;\n\n    b;\nc;\n";
        CodeEditor editor(Dialect::cuda, code);
        editor.setSelection(0, 0, 3, 0);
        editor.toggleComment();
        QCOMPARE(editor.contents(), "  // a;\n\n  //   b;\nc;\n");
        editor.toggleComment();
        QCOMPARE(editor.contents(), code);

        CodeEditor experiment(Dialect::toml, "n = 1\n");
        experiment.toggleComment();
        QCOMPARE(experiment.contents(), "# n = 1\n");
    }

    void bracketsFindTheirMatch() {
        CodeEditor editor(Dialect::opencl, "f(a, \")\", (b))");
        editor.recolor();
        editor.goTo(1, 2);
        editor.selectToMatchingBrace();
        QVERIFY(editor.selectedText().contains("a, \")\", (b)"));
    }

    void builtinsComplete_data() {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("typed");
        QTest::addColumn<QString>("completed");
        QTest::newRow("opencl") << "k.cl"
                                << ""
                                << "get_gr"
                                << "get_group_id";
        QTest::newRow("cuda") << "k.cu"
                              << ""
                              << "__shfl_d"
                              << "__shfl_down_sync";
        QTest::newRow("portable") << "k.cl"
                                  << "#include <lathe/portable.h>\n"
                                  << "BARR"
                                  << "BARRIER";
    }

    void builtinsComplete() {
        QFETCH(QString, file);
        QFETCH(QString, text);
        QFETCH(QString, typed);
        QFETCH(QString, completed);
        CodeEditor editor(dialectOf(file.toStdString(), text.toStdString()), text.toStdString());
        const QCompleter& completer = *editor.findChild<QCompleter*>();
        const QAbstractItemModelTester tester(completer.model());
        editor.show();
        editor.goTo(2);
        QTest::keyClicks(&editor, typed);
        QVERIFY(completer.popup()->isVisible());
        QVERIFY(!completer.popup()->model()->index(0, 1).data().toString().isEmpty());
        QTest::keyClick(completer.popup(), Qt::Key_Return);
        QCOMPARE(editor.text(), text + completed);
    }

    void anotherDialectsBuiltinsAreNotOffered() {
        CodeEditor editor(Dialect::cuda, "");
        editor.show();
        QTest::keyClicks(&editor, "get_gr");
        QVERIFY(!editor.findChild<QCompleter*>()->popup()->isVisible());
    }

    void findsReplacesAndGoesToALine() {
        CodeEditor editor(Dialect::opencl, "é row;\nROW;\nrows;\n");
        FindBar bar([&] { return &editor; });
        bar.open(FindBar::Task::replace);
        QTest::keyClicks(bar.findChild<QLineEdit*>("Find"), "row");
        QCOMPARE(editor.selectedText(), "row");
        for (const int line : {2, 3, 1}) {
            bar.findNext(true);
            QCOMPARE(editor.currentLine(), line);
        }
        bar.findNext(false);
        QCOMPARE(editor.currentLine(), 3);

        QTest::keyClicks(bar.findChild<QLineEdit*>("Replace with"), "row2\r");
        QCOMPARE(editor.contents(), "é row;\nROW;\nrow2s;\n");
        bar.findChildren<QPushButton*>().back()->click();
        QCOMPARE(editor.contents(), "é row2;\nrow2;\nrow22s;\n");
        editor.undo();
        QCOMPARE(editor.contents(), "é row;\nROW;\nrow2s;\n");

        bar.open(FindBar::Task::goToLine);
        QTest::keyClicks(bar.findChild<QLineEdit*>("Go to line"), "2\r");
        QCOMPARE(editor.currentLine(), 2);
    }

    void aLineShowsItsGravestMessage() {
        CodeEditor editor(Dialect::opencl, "a\nb");
        editor.showDiagnostics({{"k.cl", 2, 1, Severity::warning, "odd"}, {"k.cl", 99, 70, Severity::error, "broken"}});
        QCOMPARE(editor.annotation(1).trimmed(), "broken");
        editor.showDiagnostics({});
        QCOMPARE(editor.annotation(1), "");
    }
};

const Suite editorSuite("editor", execute<EditorTest>);

} // namespace lathe::test

#include "editor_test.moc"
