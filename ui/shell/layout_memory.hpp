// Keeps the places of the splitters' handles that the user has moved, from one start to the next.
#pragma once

class QStackedWidget;

namespace lathe::ui {

/// Puts the handles in each mode's page back, and follows them from now on.
void restoreLayout(QStackedWidget& pages);
void storeLayout(const QStackedWidget& pages);

} // namespace lathe::ui
