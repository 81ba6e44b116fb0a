#include "sheet.hpp"

#include "../look/controls.hpp"
#include "../look/tab_order.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"

#include <QKeyEvent>
#include <QPainter>

namespace lathe::ui {

Sheet::Sheet(QWidget* window, QSize most) : QWidget(window), panel_(makeFrame("sheet")), most_(most) {
    panel_->setParent(this);
    window->installEventFilter(this);
    hide();
}

QToolButton* Sheet::makeCloser() {
    QToolButton* closer = makeIconButton("close", Tr::tr("Close (Esc)"));
    connect(closer, &QToolButton::clicked, this, &Sheet::dismiss);
    return closer;
}

void Sheet::present() {
    if (!isVisible()) {
        // Each would otherwise need an Escape of its own, and hand the focus to the one below.
        for (QObject* sibling : parent()->children()) {
            if (auto* other = dynamic_cast<Sheet*>(sibling)) {
                other->dismiss();
            }
        }
        focusBefore_ = window()->focusWidget();
    }
    cover();
    show();
    raise();
    setFocus();
}

void Sheet::dismiss() {
    if (isVisible() && focusBefore_ != nullptr) {
        focusBefore_->setFocus();
    }
    hide();
}

void Sheet::cover() {
    constexpr int margin = 56;
    setGeometry(parentWidget()->rect());
    const QSize size =
        QSize(scaled(most_.width()), scaled(most_.height())).boundedTo(this->size() - QSize(2 * margin, 2 * margin));
    panel_->setGeometry({QPoint((width() - size.width()) / 2, std::max(margin, (height() - size.height()) / 3)), size});
}

bool Sheet::eventFilter(QObject* watched, QEvent* event) {
    if (watched == parent() && event->type() == QEvent::Resize) {
        cover();
    }
    return false;
}

bool Sheet::focusNextPrevChild(bool next) {
    moveFocus(*this, next);
    return true;
}

void Sheet::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).fillRect(rect(), QColor(8, 10, 16, Theme::instance().dark() ? 170 : 110));
}

void Sheet::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) {
        dismiss();
    }
}

void Sheet::mousePressEvent(QMouseEvent* event) {
    if (!panel_->geometry().contains(event->pos())) {
        dismiss();
    }
}

} // namespace lathe::ui
