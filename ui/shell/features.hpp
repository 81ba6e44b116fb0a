// Parts of the window that add their own commands and views to it. What they create belongs to a widget of the window.
#pragma once

namespace lathe::ui {

class MainWindow;

void installBenchmarks(MainWindow& window);
void installInspector(MainWindow& window);
void installLessons(MainWindow& window);
void installRerunning(MainWindow& window);

} // namespace lathe::ui
