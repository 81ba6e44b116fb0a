// The window in another language.
#include "driver.hpp"
#include "suites.hpp"
#include "support/sandbox.hpp"

#include <lathe/ui/shell/translations.hpp>
#include <lathe/ui/state/strings.hpp>

#include <QAbstractButton>
#include <QHeaderView>
#include <QLabel>
#include <QLineEdit>
#include <QMenuBar>
#include <QProcess>
#include <QTabBar>
#include <QTemporaryDir>
#include <QTranslator>
#include <QXmlStreamReader>

#include <mutex>

namespace lathe::test {
using namespace ui;
namespace {

/// Puts every text of Lathe's in guillemets.
class MarkingTranslator : public QTranslator {
public:
    [[nodiscard]] bool isEmpty() const override { return false; }
    QString translate(const char* context, const char* text, const char* /*comment*/, int /*count*/) const override {
        if (std::string_view(context) != "Tr") {
            return {};
        }
        const std::scoped_lock lock(mutex_);
        asked_ << text;
        return QString("«%1»").arg(text);
    }
    [[nodiscard]] QSet<QString> asked() const {
        const std::scoped_lock lock(mutex_);
        return asked_;
    }

private:
    mutable std::mutex mutex_;
    mutable QSet<QString> asked_;
};

/// What a widget says of itself. Lines of code, names and values are data, and are left out.
QStringList wordsOf(const QWidget& widget) {
    const QString role = widget.property("role").toString();
    QStringList words{widget.property("placeholderText").toString()};
    for (const QAction* action : qobject_cast<const QMenu*>(&widget) != nullptr && role != "experiment"
                                     ? widget.actions()
                                     : QList<QAction*>()) {
        words << action->text();
    }
    if (const auto* button = qobject_cast<const QAbstractButton*>(&widget); button != nullptr && role != "experiment") {
        words << button->text() << button->toolTip();
    } else if (const auto* label = qobject_cast<const QLabel*>(&widget); label != nullptr && role == "heading") {
        words << label->text();
    } else if (const auto* tabs = qobject_cast<const QTabBar*>(&widget)) {
        for (int index = 0; index < tabs->count(); ++index) {
            words << tabs->tabText(index);
        }
    } else if (const auto* header = qobject_cast<const QHeaderView*>(&widget)) {
        words << header->model()->headerData(0, header->orientation()).toString();
        if (words.back() == "#") {
            words << header->model()->headerData(1, header->orientation()).toString();
        }
    }
    return words;
}

struct Extracted {
    QSet<QString> texts;
    QSet<QString> plurals;
    QSet<QString> contexts;
};

Extracted readTemplate() {
    QFile file(LATHE_TRANSLATION_TEMPLATE);
    file.open(QIODevice::ReadOnly);
    Extracted found;
    bool plural = false;
    for (QXmlStreamReader reader(&file); !reader.atEnd();) {
        if (reader.readNext() != QXmlStreamReader::StartElement) {
            continue;
        }
        if (reader.name() == u"message") {
            plural = reader.attributes().hasAttribute("numerus");
        } else if (reader.name() == u"name") {
            found.contexts << reader.readElementText();
        } else if (reader.name() == u"source") {
            (plural ? found.plurals : found.texts) << reader.readElementText();
        }
    }
    return found;
}

} // namespace

class TranslationsTest : public QObject {
    Q_OBJECT

private slots:
    void init() { forgetUser(); }
    void cleanup() { installTranslations(QLocale::c()); }

    void everyModePassesThroughTheTranslator() {
        MarkingTranslator marking;
        QCoreApplication::installTranslator(&marking);
        Driver user;
        user.settle();
        COMPARE_STATUS(user.run(), Status::correct);
        for (const char* keys : {"Ctrl+2", "Ctrl+3", "Ctrl+4", "Ctrl+5", "Ctrl+1", "Ctrl+N"}) {
            user.press(keys);
            user.settle();
        }
        // Keys, files, formats, devices, elements and figures are the same in every language.
        const QRegularExpression universal(
            R"(^ ?((Ctrl|Shift|Alt)\+\S+|\S+\.(cl|cu|cpp|toml)|[A-Z]{3,4}…|)"
            R"(F\d|<p .*>\w+:0: .*|\w+\[[\d, ]+\]|ULP|CUDA|OpenCL|Native|Emulator|F64|[^A-Za-z]*)$)");
        QStringList missed;
        int marked = 0;
        for (const QWidget* widget : user.window().findChildren<QWidget*>()) {
            for (const QString& text : wordsOf(*widget)) {
                marked += text.contains(u'«') ? 1 : 0;
                // Qt translates its own widgets, such as the arrows of a tab bar.
                if (!text.contains(u'«') && !text.contains(universal) && !widget->objectName().startsWith("qt_")) {
                    missed << text;
                }
            }
        }
        QVERIFY2(missed.isEmpty(), qPrintable(missed.join(" | ")));
        QVERIFY(marked > 250);

        const Extracted extracted = readTemplate();
        QCOMPARE(extracted.contexts, QSet<QString>{"Tr"});
        QCOMPARE((marking.asked() - extracted.texts - extracted.plurals).values(), QStringList());
    }

    void englishHasEveryPlural() {
        const QSet<QString> plurals = readTemplate().plurals;
        QVERIFY(plurals.contains("%1 element(s)"));
        for (const QString& text : plurals) {
            QVERIFY2(!Tr::plural(qUtf8Printable(text), 2).contains("(s)"), qPrintable(text));
        }
        QCOMPARE(Tr::plural("%1 element(s)", 1), "1 element");
        QCOMPARE(Tr::plural("%1 element(s)", (1ULL << 32U) + 1), "4,294,967,297 elements");
    }

    void theLocaleChoosesTheLanguageAndEnglishFillsItsGaps() {
        const QTemporaryDir folder;
        QCOMPARE(QProcess::execute(LATHE_LRELEASE, {"-silent", toQt(test_file("ui/fixtures/lathe_de.ts").string()),
                                                    "-qm", folder.filePath("lathe_de.qm")}),
                 0);
        installTranslations(QLocale("fr_FR"), folder.path().toStdString());
        QCOMPARE(Tr::tr("&File"), "&File");

        installTranslations(QLocale("de_AT"), folder.path().toStdString());
        QCOMPARE(Tr::plural("%1 page(s)", 3), "3 Seiten");
        QCOMPARE(Tr::plural("%1 element(s)", 3), "3 elements");
        Driver user;
        QCOMPARE(user.window().menuBar()->actions()[0]->text(), "&Datei");
        QCOMPARE(user.window().menuBar()->actions()[1]->text(), "&Edit");
    }
};

const Suite translationsSuite("translations", execute<TranslationsTest>);

} // namespace lathe::test

#include "translations_test.moc"
