// The tabs of Bench that say what limits the run on show.
#pragma once

#include <QWidget>

class QPushButton;

namespace lathe::ui {

class Workspace;

[[nodiscard]] QWidget* makeRooflineTab(Workspace& workspace);
[[nodiscard]] QWidget* makeOccupancyTab(Workspace& workspace);
[[nodiscard]] QWidget* makeCountersTab(Workspace& workspace);

/// Measures the devices of the run on show.
[[nodiscard]] QPushButton* makeMeasureButton(Workspace& workspace);

} // namespace lathe::ui
