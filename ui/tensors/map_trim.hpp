// What is drawn over and around a heat map's pixels.
#pragma once

#include "study.hpp"

#include <QPixmap>

class QPainter;
class QTransform;

namespace lathe::ui {

/// `placing` takes cells to pixels, and `region` is the cells that show.
void paintGroupGrid(QPainter& painter, const Study& study, const QTransform& placing, const QRectF& region);
/// The title, and on its right the indices of the cells in `region` while those are not all.
void paintTitle(QPainter& painter, const Study& study, Aspect aspect, const QRect& strip, const QRectF& region);
void paintColourBar(QPainter& painter, const Study& study, Aspect aspect, const QRect& strip);
/// A swatch, a word and a count for each mark that the figures have. Null when they have none.
[[nodiscard]] QPixmap legendOf(const Statistics& statistics, double pixelRatio);

} // namespace lathe::ui
