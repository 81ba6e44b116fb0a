#include "spoken_names.hpp"

#include "../state/strings.hpp"

#include <QAbstractItemView>
#include <QApplication>
#include <QLineEdit>
#include <QScrollArea>

namespace lathe::ui {
namespace {

QString nameFromContents(const QWidget* control) {
    if (const auto* field = qobject_cast<const QLineEdit*>(control)) {
        return field->placeholderText();
    }
    if (const auto* table = qobject_cast<const QAbstractItemView*>(control);
        table != nullptr && !table->window()->windowFlags().testFlag(Qt::Popup) && table->model() != nullptr) {
        QStringList titles;
        for (int column = 0; column < std::min(table->model()->columnCount(), 3); ++column) {
            titles << table->model()->headerData(column, Qt::Horizontal).toString();
        }
        return titles.join(", ");
    }
    return qobject_cast<const QScrollArea*>(control) != nullptr ? Tr::tr("Details") : QString();
}

} // namespace

void nameControlsOnFocus() {
    QObject::connect(qApp, &QApplication::focusChanged, qApp, [](QWidget* /*old*/, QWidget* control) {
        if (control != nullptr && control->accessibleName().isEmpty()) {
            control->setAccessibleName(nameFromContents(control));
        }
    });
}

} // namespace lathe::ui
