// What a screen reader calls a control that has no name of its own.
#pragma once

namespace lathe::ui {

/// From now on such a control is named when it takes the focus: a field by its placeholder, a table by its columns.
void nameControlsOnFocus();

} // namespace lathe::ui
