#include "translations.hpp"

#include "../state/strings.hpp"

#include <QLibraryInfo>
#include <QTranslator>

namespace lathe::ui {

void installTranslations(const QLocale& locale, const std::filesystem::path& folder) {
    QCoreApplication* application = QCoreApplication::instance();
    qDeleteAll(application->findChildren<QTranslator*>(Qt::FindDirectChildrenOnly));
    const auto install = [application](const QLocale& wanted, const QString& name, const QString& place) {
        auto* translator = new QTranslator(application);
        if (translator->load(wanted, name, "_", place)) {
            QCoreApplication::installTranslator(translator);
        }
        return translator->language();
    };
    install(QLocale(QLocale::English), "lathe", toQt((shared_directory() / "translations").string()));
    // Qt's own dialogs follow Lathe, so that no window mixes two languages.
    if (const QString language = install(locale, "lathe", toQt(folder.string())); !language.isEmpty()) {
        install(QLocale(language), "qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath));
    }
}

} // namespace lathe::ui
