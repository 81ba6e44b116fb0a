#include "chart.hpp"

#include <QPainter>

#include <cmath>

namespace lathe::ui {
namespace {

QFont fontOf(Canvas::Face face) {
    QFont font = face == Canvas::Face::code     ? codeFont()
                 : face == Canvas::Face::strong ? textFont(13, QFont::DemiBold)
                                                : textFont();
    font.setPixelSize(11);
    // Hinted glyphs have widths that hold at one scale only.
    font.setHintingPreference(QFont::PreferVerticalHinting);
    // Signs and brackets keep the forms that can be copied from a PDF.
    font.setStyleStrategy(QFont::PreferNoShaping);
    return font;
}

} // namespace

Canvas::Canvas(QPainter& painter, bool dark) : painter_(painter), dark_(dark) {
    painter.setRenderHint(QPainter::Antialiasing);
}

QColor Canvas::ink(Tone tone, float opacity) const {
    QColor result = colourIn(dark_, tone);
    result.setAlphaF(opacity);
    return result;
}

double Canvas::widthOf(const QString& text, Face face) {
    return QFontMetricsF(fontOf(face)).horizontalAdvance(text) + 1;
}

void Canvas::write(const QRectF& box, Qt::Alignment alignment, const QString& text, const QColor& colour,
                   Face face) const {
    // An SVG cannot hold control characters, even escaped.
    QString shown = text.left(400).simplified();
    shown.removeIf([](QChar letter) { return letter.category() == QChar::Other_Control; });
    const QFont font = fontOf(face);
    const QFontMetricsF metrics(font);
    shown = metrics.elidedText(shown, Qt::ElideRight, box.width() + 1);
    const double spare = box.width() - metrics.horizontalAdvance(shown);
    const double indent = alignment.testFlag(Qt::AlignRight)     ? spare
                          : alignment.testFlag(Qt::AlignHCenter) ? spare / 2
                                                                 : 0;
    painter_.setFont(font);
    painter_.setPen(colour);
    painter_.drawText(QPointF(box.left() + indent, std::round(box.center().y() + metrics.capHeight() / 2)), shown);
}

void Canvas::line(const QPolygonF& points, const QColor& colour, double width, Qt::PenStyle style) const {
    painter_.setPen(QPen(colour, width, style, Qt::FlatCap, Qt::RoundJoin));
    painter_.setBrush(Qt::NoBrush);
    painter_.drawPolyline(points);
}

void Canvas::dot(QPointF centre, double radius, const QColor& colour) const {
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    painter_.drawEllipse(centre, radius, radius);
}

void Canvas::cross(QPointF centre, double radius, const QColor& colour) const {
    for (const QPointF arm : {QPointF(radius, radius), QPointF(radius, -radius)}) {
        line({centre - arm, centre + arm}, colour, 1.3);
    }
}

void Canvas::box(const QRectF& area, const QColor& colour, double rounding) const {
    painter_.setPen(Qt::NoPen);
    painter_.setBrush(colour);
    painter_.drawRoundedRect(area, rounding, rounding);
}

void Canvas::mark(const ChartItem& item, const QPolygonF& points, const QRectF& area) {
    if (item) {
        spots_.push_back({*item, points, area});
    }
}

} // namespace lathe::ui
