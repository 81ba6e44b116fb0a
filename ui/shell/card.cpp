#include "card.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"

#include <QToolButton>

namespace lathe::ui {

Card::Card(const QString& icon, const QString& title, const QString& text, bool compact) {
    withRole(this, "card");
    setObjectName(title);
    setAccessibleName(title);
    setAutoDefault(true);
    setCursor(Qt::PointingHandCursor);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QHBoxLayout* row = makeRow(this, compact ? QMargins(14, 8, 14, 8) : QMargins(14, 12, 14, 12));
    if (!icon.isEmpty()) {
        auto* emblem = withRole(new QToolButton, "emblem");
        emblem->setIcon(themedIcon(icon, Tone::accent));
        emblem->setAttribute(Qt::WA_TransparentForMouseEvents);
        emblem->setFocusPolicy(Qt::NoFocus);
        row->addWidget(emblem);
    }
    QLabel* words = compact ? makeElidedLabel(text, "muted") : makeLabel(text, "muted");
    words->setWordWrap(!compact);
    words->setAlignment(Qt::AlignTop);
    QVBoxLayout* column = makeColumn(nullptr, {}, 3);
    column->addWidget(makeElidedLabel(title, compact ? "" : "strong"));
    column->addWidget(words, 1);
    row->addLayout(column, 1);
}

} // namespace lathe::ui
