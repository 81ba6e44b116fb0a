// For a table whose rows end in a sentence.
#pragma once

class QTreeView;

namespace lathe::ui {

/// Gives the last column the width that is left, and each row as many lines as its text then takes.
void wrapLastColumn(QTreeView& table);

} // namespace lathe::ui
