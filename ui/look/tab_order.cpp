#include "tab_order.hpp"

#include "theme.hpp"

#include <QEvent>
#include <QLayout>
#include <QPainter>
#include <QScrollArea>

#include <algorithm>

namespace lathe::ui {
namespace {

class FocusRing : public QWidget {
public:
    explicit FocusRing(QWidget* control) : QWidget(control) {
        setObjectName("focus ring");
        setAttribute(Qt::WA_TransparentForMouseEvents);
        setGeometry(control->rect());
        control->installEventFilter(this);
        show();
    }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Resize) {
            setGeometry(parentWidget()->rect());
        } else if (event->type() == QEvent::FocusOut) {
            hide();
            deleteLater();
        }
        return false;
    }

    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(colour(parent()->property("role") == "primary" ? Tone::text : Tone::accent), 2));
        painter.drawRoundedRect(rect().adjusted(1, 1, -1, -1), scaled(5), scaled(5));
    }
};

void listLaidOut(const QLayout& layout, QWidgetList& widgets) {
    for (int index = 0; index < layout.count(); ++index) {
        if (QWidget* widget = layout.itemAt(index)->widget()) {
            widgets << widget;
        } else if (const QLayout* inner = layout.itemAt(index)->layout()) {
            listLaidOut(*inner, widgets);
        }
    }
}

/// In the order of the layout, and then any others from the top left.
QWidgetList childrenInOrder(const QWidget& parent) {
    QWidgetList laidOut;
    if (parent.layout() != nullptr) {
        listLaidOut(*parent.layout(), laidOut);
    }
    QWidgetList children = parent.findChildren<QWidget*>(Qt::FindDirectChildrenOnly);
    const auto place = [&](const QWidget* child) {
        return std::tuple(static_cast<std::size_t>(laidOut.indexOf(child)), child->y(), child->x());
    };
    std::stable_sort(children.begin(), children.end(),
                     [&](const QWidget* a, const QWidget* b) { return place(a) < place(b); });
    return children;
}

} // namespace

QWidgetList tabStops(QWidget& scope) {
    QWidgetList stops;
    for (QWidget* child : childrenInOrder(scope)) {
        if (!child->isVisible() || !child->isEnabled() || child->isWindow()) {
            continue;
        }
        const QWidgetList inner = tabStops(*child);
        // A scroll area follows the controls in it, and needs a stop only where it has none.
        const bool passes = qobject_cast<QScrollArea*>(child) != nullptr && !inner.isEmpty();
        if ((child->focusPolicy() & Qt::TabFocus) != 0 && child->focusProxy() == nullptr && !passes) {
            stops << child;
        }
        stops << inner;
    }
    return stops;
}

void moveFocus(QWidget& scope, bool forward) {
    const QWidgetList stops = tabStops(scope);
    if (stops.isEmpty()) {
        return;
    }
    // The focus may be on something that is no stop, such as a form whose field has gone.
    const QWidget* focused = scope.window()->focusWidget();
    qsizetype next = stops.indexOf(focused);
    if (next >= 0) {
        next += forward ? 1 : -1;
    } else {
        const auto within = std::find_if(stops.begin(), stops.end(), [&](const QWidget* stop) {
            return focused != nullptr && focused->isAncestorOf(stop);
        });
        next = (within - stops.begin()) - (forward ? 0 : 1);
    }
    QWidget* control = stops[(next + stops.size()) % stops.size()];
    control->setFocus(forward ? Qt::TabFocusReason : Qt::BacktabFocusReason);
    for (QWidget* around = control->parentWidget(); around != nullptr; around = around->parentWidget()) {
        if (auto* area = qobject_cast<QScrollArea*>(around)) {
            area->ensureWidgetVisible(control);
        }
    }
    if (control != focused) {
        new FocusRing(control);
    }
} // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the control owns its ring.

} // namespace lathe::ui
