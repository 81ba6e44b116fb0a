// The manual, its window, and what the main window remembers.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/ui/bench/bench_page.hpp>
#include <lathe/ui/help/help_window.hpp>

#include <QDesktopServices>
#include <QFileInfo>
#include <QLineEdit>
#include <QScrollBar>
#include <QSplitter>
#include <QTextBlock>
#include <QTextBrowser>
#include <QTreeView>

namespace lathe::test {
using namespace ui;

class HelpTest : public QObject {
    Q_OBJECT

    static QSplitter& columnsOf(Driver& user) { return *user.window().bench().findChild<QSplitter*>(); }

    QUrl opened_;

public slots:
    void open(const QUrl& url) { opened_ = url; }

private slots:
    void init() { forgetUser(); }

    void everyLinkOfTheManualLeadsSomewhere() {
        const QRegularExpression heading("^#+ (.*)$", QRegularExpression::MultilineOption);
        const QRegularExpression link("\\]\\(([a-z/_.-]*)(#[^)]*)?\\)");
        const std::vector<ManualPage> pages = readManual();
        QCOMPARE(pages.front().title, "Tutorial");
        QStringList anchors;
        for (const ManualPage& page : pages) {
            for (const QRegularExpressionMatch& match : heading.globalMatch(page.markdown)) {
                anchors << page.file + '#' + anchorOf(match.captured(1));
            }
        }
        for (const ManualPage& page : pages) {
            // Every other part lies between fences.
            const QStringList parts = page.markdown.split("```");
            for (qsizetype index = 0; index < parts.size(); index += 2) {
                const QString prose = QString(parts[index]).remove(QRegularExpression("`[^`]*`"));
                for (const QRegularExpressionMatch& match : link.globalMatch(prose)) {
                    const QString file = match.captured(1).isEmpty() ? page.file : match.captured(1);
                    const bool found = match.captured(2).isEmpty() ? QFileInfo::exists(manualFolder() + '/' + file)
                                                                   : anchors.contains(file + match.captured(2));
                    QVERIFY2(found, qPrintable(page.file + ": " + match.captured()));
                }
            }
        }
    }

    void theExampleReportOpensInTheBrowser() {
        Driver user;
        user.settle();
        user.press("F1");
        QDesktopServices::setUrlHandler("file", this, "open");
        emit user.find<QTextBrowser>("manual page").anchorClicked(QUrl("example-report.html"));
        QDesktopServices::unsetUrlHandler("file");
        QVERIFY(QFileInfo(opened_.toLocalFile()).isFile());
    }

    void helpOpensOnTheModeAndIsSearched() {
        Driver user;
        user.settle();
        user.press("Ctrl+2");
        user.press("F1");
        auto& help = user.find<HelpWindow>();
        auto& view = user.find<QTextBrowser>("manual page");
        Driver::waitFor([&] { return view.toPlainText().startsWith("The window"); }, "the page");
        QCOMPARE(view.cursorForPosition({40, 20}).block().text(), "Tune");

        emit view.anchorClicked(QUrl("measuring.md#how-times-are-taken"));
        QCOMPARE(help.page(), "measuring.md");
        QVERIFY(view.verticalScrollBar()->value() > 0);

        user.find<QLineEdit>("Search the manual").setText("batchmode");
        QCOMPARE(user.find<QTreeView>("manual pages").model()->rowCount(), 1);
        QCOMPARE(help.page(), "troubleshooting.md");
        QCOMPARE(view.extraSelections().size(), 1);
    }

    void theLayoutAndTheTimeLimitComeBack() {
        QList<int> moved;
        {
            Driver user;
            user.settle();
            const QList<int> usual = columnsOf(user).sizes();
            QSplitterHandle* handle = columnsOf(user).handle(2);
            QTest::mousePress(handle, Qt::LeftButton, {}, {0, 100});
            QTest::mouseMove(handle, {-120, 100});
            QTest::mouseRelease(handle, Qt::LeftButton);
            moved = columnsOf(user).sizes();
            QVERIFY(moved != usual);
            user.window().findChild<QAction*>("60 seconds")->trigger();
            user.window().close();
        }
        Driver user;
        user.settle();
        QCOMPARE(columnsOf(user).sizes(), moved);
        QCOMPARE(user.workspace().timeout(), 60);
    }
};

const Suite helpSuite("help", execute<HelpTest>);

} // namespace lathe::test

#include "help_test.moc"
