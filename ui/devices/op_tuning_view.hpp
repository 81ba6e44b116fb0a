// How one device runs each op, with the button that tunes the ops for it.
#pragma once

class QWidget;

namespace lathe::ui {

class Runner;

[[nodiscard]] QWidget* makeOpTuningView(Runner& runner);

} // namespace lathe::ui
