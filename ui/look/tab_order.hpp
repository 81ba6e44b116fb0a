// Moves the keyboard's focus in the order in which controls are read, and shows where it is.
#pragma once

#include <QWidgetList>

namespace lathe::ui {

/// The controls on show that take the focus. Qt's own order is that of their making, which puts a rebuilt form last.
[[nodiscard]] QWidgetList tabStops(QWidget& scope);

/// Goes round within `scope`, and draws a ring on the control until it loses the focus.
void moveFocus(QWidget& scope, bool forward);

} // namespace lathe::ui
