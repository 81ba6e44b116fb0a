#include "layout_memory.hpp"

#include "../state/preferences.hpp"

#include <QSplitter>
#include <QStackedWidget>
#include <QTimer>

namespace lathe::ui {
namespace {

constexpr const char* layoutKey = "layoutKey"; ///< A property of those that have been moved.

} // namespace

void restoreLayout(QStackedWidget& pages) {
    const QVariantMap states = loadPreference("layout").toMap();
    auto* pause = new QTimer(&pages);
    pause->setSingleShot(true);
    pause->setInterval(500);
    QObject::connect(pause, &QTimer::timeout, &pages, [&pages] { storeLayout(pages); });
    for (int page = 0; page < pages.count(); ++page) {
        const QList<QSplitter*> splitters = pages.widget(page)->findChildren<QSplitter*>();
        for (qsizetype index = 0; index < splitters.size(); ++index) {
            QSplitter* splitter = splitters[index];
            // With the count in it, a page that gains a splitter starts afresh.
            const QString key =
                QString("%1 %2/%3").arg(pages.widget(page)->metaObject()->className()).arg(index).arg(splitters.size());
            QObject::connect(splitter, &QSplitter::splitterMoved, splitter,
                             [splitter, key] { splitter->setProperty(layoutKey, key); });
            if (splitter->restoreState(states.value(key).toByteArray())) {
                emit splitter->splitterMoved(splitter->sizes().front(), 1);
            }
            QObject::connect(splitter, &QSplitter::splitterMoved, pause, qOverload<>(&QTimer::start));
        }
    }
}

void storeLayout(const QStackedWidget& pages) {
    QVariantMap states;
    for (const QSplitter* splitter : pages.findChildren<QSplitter*>()) {
        if (const QString key = splitter->property(layoutKey).toString(); !key.isEmpty()) {
            states[key] = splitter->saveState();
        }
    }
    storePreference("layout", states);
}

} // namespace lathe::ui
