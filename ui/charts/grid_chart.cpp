#include "grid_chart.hpp"

#include "../tensors/colour_map.hpp"

#include <QLinearGradient>
#include <QPainter>

#include <cmath>

namespace lathe::ui {
namespace {

using Face = Canvas::Face;

double widest(const QStringList& labels) {
    double width = 0;
    for (const QString& label : labels) {
        width = std::max(width, Canvas::widthOf(label, Face::code));
    }
    return width;
}

QColor shadeOf(const ColourMap& colours, double fraction) {
    return colours.at({static_cast<std::uint8_t>(std::lround(255 * (1 - fraction))), Mark::value});
}

void drawKey(const Canvas& canvas, const QRectF& room, const ColourMap& colours, const QString& low,
             const QString& high) {
    const QRectF bar(room.left() + Canvas::widthOf(low) + 5, room.center().y() - 3, 56, 6);
    if (bar.right() + Canvas::widthOf(high) + 5 > room.right()) {
        return;
    }
    QLinearGradient ramp(bar.topLeft(), bar.topRight());
    for (int stop = 0; stop <= 7; ++stop) {
        ramp.setColorAt(stop / 7.0, shadeOf(colours, stop / 7.0));
    }
    canvas.painter().fillRect(bar, ramp);
    canvas.write(room, Qt::AlignLeft, low, canvas.ink(Tone::muted));
    canvas.write(room.adjusted(bar.right() + 5 - room.left(), 0, 0, 0), Qt::AlignLeft, high, canvas.ink(Tone::muted));
}

} // namespace

void GridChart::draw(Canvas& canvas, const QRectF& area) const {
    if (columns.empty() || rows.empty()) {
        return;
    }
    const QColor muted = canvas.ink(Tone::muted);
    const double margin = std::min(widest(rows), area.width() / 4);
    const QRectF plot = area.adjusted(margin + 26, 2, 0, -38);
    const QSizeF cell(plot.width() / static_cast<double>(columns.size()),
                      plot.height() / static_cast<double>(rows.size()));
    const double gap = std::min(cell.width(), cell.height()) > 9 ? 1 : 0;
    const auto placeOf = [&](int column, int row) {
        return QRectF({plot.left() + column * cell.width(), plot.bottom() - (row + 1) * cell.height()}, cell);
    };

    const double labelWidth = std::min(widest(columns), 90.0) + 6;
    const auto columnStride = static_cast<int>(std::ceil(labelWidth / std::max(cell.width(), 0.01)));
    for (int column = columnStride / 2; column < columns.size(); column += columnStride) {
        canvas.write({placeOf(column, 0).center().x() - labelWidth / 2, plot.bottom() + 3, labelWidth, 16},
                     Qt::AlignHCenter, columns[column], muted, Face::code);
    }
    const auto rowStride = static_cast<int>(std::ceil(13 / std::max(cell.height(), 0.01)));
    for (int row = 0; row < rows.size(); row += rowStride) {
        canvas.write({plot.left() - margin - 6, placeOf(0, row).center().y() - 8, margin, 16}, Qt::AlignRight,
                     rows[row], muted, Face::code);
    }
    QRectF footer(area.left(), area.bottom() - 16, area.width(), 16);
    canvas.write(footer, Qt::AlignRight, columnTitle, muted, Face::code);
    footer.setRight(footer.right() - Canvas::widthOf(columnTitle, Face::code) - 8);
    canvas.painter().save();
    canvas.painter().translate(area.left(), plot.bottom());
    canvas.painter().rotate(-90);
    canvas.write({0, 0, plot.height(), 14}, Qt::AlignHCenter, rowTitle, muted, Face::code);
    canvas.painter().restore();

    Scale scale(values.logarithmic);
    bool numbered = cell.height() >= 15;
    for (const Tile& tile : tiles) {
        scale.include(tile.value.value_or(NAN));
        numbered = numbered && (!tile.value || Canvas::widthOf(values.label(*tile.value)) + 4 < cell.width());
    }
    const ColourMap colours(Ramp::sequential);
    canvas.box(plot, canvas.ink(Tone::raised), 3);
    for (const Tile& tile : tiles) {
        const QRectF place = placeOf(tile.column, tile.row).adjusted(gap / 2, gap / 2, -gap / 2, -gap / 2);
        canvas.mark(tile.item, {}, place);
        if (!tile.value || !scale.places(*tile.value)) {
            canvas.cross(place.center(), std::min({place.width() / 3, place.height() / 3, 3.5}), canvas.ink(Tone::bad));
            continue;
        }
        const QColor shade = shadeOf(colours, scale.fraction(*tile.value));
        canvas.box(place, shade, 2 * gap);
        if (numbered) {
            canvas.write(place, Qt::AlignHCenter, values.label(*tile.value),
                         qGray(shade.rgb()) > 125 ? QColor(0x10, 0x14, 0x1c) : QColor(Qt::white),
                         *tile.value == scale.low() ? Face::strong : Face::plain);
        }
    }
    if (!scale.empty()) {
        drawKey(canvas, footer, colours, values.label(scale.low()), values.label(scale.high()));
    }
}

} // namespace lathe::ui
