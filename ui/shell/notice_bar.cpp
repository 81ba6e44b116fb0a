#include "notice_bar.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"

#include <QPushButton>
#include <QToolButton>

namespace lathe::ui {

NoticeBar::NoticeBar() {
    makeColumn(this);
}

void NoticeBar::post(const Notice& notice) {
    if (QWidget* old = strips_.take(notice.topic)) {
        old->hide();
        old->deleteLater();
    }
    if (notice.text.isEmpty()) {
        return;
    }
    QFrame* strip = makeFrame(notice.alert ? "alert" : "notice");
    QHBoxLayout* row = makeRow(strip, {12, 4, 8, 4}, 6);
    QToolButton* emblem = makeIconButton({}, {});
    emblem->setIcon(notice.alert ? themedIcon("warning", Tone::warning) : themedIcon("info", Tone::accent));
    emblem->setAttribute(Qt::WA_TransparentForMouseEvents);
    emblem->setFocusPolicy(Qt::NoFocus);
    QLabel* text = makeParagraph(notice.text);
    text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    row->addWidget(emblem);
    row->addWidget(text, 1);
    for (const Notice::Choice& choice : notice.choices) {
        QPushButton* button = makeButton(choice.label, "small");
        row->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, topic = notice.topic, act = choice.act] {
            post({topic});
            act();
        });
    }
    QToolButton* closer = makeIconButton("close", Tr::tr("Dismiss"));
    row->addWidget(closer);
    connect(closer, &QToolButton::clicked, this, [this, topic = notice.topic] { post({topic}); });
    layout()->addWidget(strip);
    strip->show();
    strips_[notice.topic] = strip;
}

void NoticeBar::clearExcept(const QStringList& kept) {
    for (const QString& topic : strips_.keys()) {
        if (!kept.contains(topic)) {
            post({topic});
        }
    }
}

} // namespace lathe::ui
