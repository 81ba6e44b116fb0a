// Charts as vector files, dark on white. They need a QApplication, for the fonts, but no display and no widget.
#pragma once

#include "chart.hpp"

namespace lathe::ui {

/// `size` is in pixels, 96 to the inch.
[[nodiscard]] QByteArray chartAsSvg(const Chart& chart, const QString& title, QSize size);
[[nodiscard]] QByteArray chartAsPdf(const Chart& chart, const QString& title, QSize size);

} // namespace lathe::ui
