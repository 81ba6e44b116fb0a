// Every device's measured peaks side by side, with the button that measures them.
#pragma once

class QWidget;

namespace lathe::ui {

class Runner;

[[nodiscard]] QWidget* makePeaksView(Runner& runner);

} // namespace lathe::ui
