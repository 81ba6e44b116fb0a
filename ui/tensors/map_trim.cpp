#include "map_trim.hpp"

#include "../look/theme.hpp"
#include "../state/strings.hpp"

#include <lathe/base/units.hpp>

#include <QPainter>

#include <cmath>

namespace lathe::ui {
namespace {

/// Lines that are closer than this many pixels would hide the picture.
constexpr double closestLines = 5;

/// The cells in [from, to] at which a group starts, when groups take `elements` of each tile's.
std::vector<double> startsAlong(const Direction& direction, std::size_t elements, double from, double to,
                                double pixelsInCell) {
    std::vector<double> starts;
    const std::size_t period = direction.cells + direction.gap;
    for (std::size_t tile = static_cast<std::size_t>(from) / period;
         real(elements) * pixelsInCell >= closestLines && elements < direction.cells && real(tile * period) < to;
         ++tile) {
        const auto hidden = static_cast<std::size_t>(std::max(from - real(tile * period), 0.0));
        for (std::size_t cell = (hidden / elements + 1) * elements;
             cell < direction.cells && real(tile * period + cell) < to; cell += elements) {
            starts.push_back(real(tile * period + cell));
        }
    }
    return starts;
}

/// For groups that take stretches of memory. Where rows are high enough, each cell is compared with its neighbours.
void addStretches(QList<QLineF>& lines, const Plane& plane, std::size_t elements, const QRectF& region) {
    const auto groupAt = [&](std::size_t row, std::size_t column) {
        const std::optional<std::size_t> offset = plane.offsetAt({row, column});
        return offset ? *offset / elements + 1 : 0;
    };
    for (auto row = static_cast<std::size_t>(region.top()); real(row) < region.bottom(); ++row) {
        for (auto column = static_cast<std::size_t>(region.left()); real(column) < region.right(); ++column) {
            const std::size_t group = groupAt(row, column);
            const QPointF corner(real(column + 1), real(row + 1));
            if (group != 0 && group != groupAt(row, column + 1)) {
                lines << QLineF(corner - QPointF(0, 1), corner);
            }
            if (group != 0 && group != groupAt(row + 1, column)) {
                lines << QLineF(corner - QPointF(1, 0), corner);
            }
        }
    }
}

} // namespace

void paintGroupGrid(QPainter& painter, const Study& study, const QTransform& placing, const QRectF& region) {
    const std::optional<GroupGrid> grid = GroupGrid::of(study.evidence);
    if (!grid) {
        return;
    }
    const Plane& plane = study.plane;
    QList<QLineF> lines;
    const auto addGrid = [&](const Direction& down, std::size_t rows, const Direction& across, std::size_t columns) {
        for (const double y : startsAlong(down, rows, region.top(), region.bottom(), placing.m22())) {
            lines << QLineF(region.left(), y, region.right(), y);
        }
        for (const double x : startsAlong(across, columns, region.left(), region.right(), placing.m11())) {
            lines << QLineF(x, region.top(), x, region.bottom());
        }
    };
    const std::size_t stretch = grid->along(-1);
    const std::size_t width = plane.columns();
    const bool inOrder = plane.folded() ? plane.across.tileStride == 1
                                        : plane.tiles == 1 && plane.across.stride == 1 && plane.down.stride == width;
    if (stretch == 0) {
        addGrid(plane.down, grid->along(plane.arrangement.rows), plane.across, grid->along(plane.arrangement.columns));
    } else if (inOrder && plane.base % stretch == 0 && (stretch % width == 0 || width % stretch == 0)) {
        addGrid({plane.rows()}, std::max<std::size_t>(stretch / width, 1), {width}, stretch);
    } else if (placing.m22() >= closestLines && placing.m11() >= 2) {
        addStretches(lines, plane, stretch, region);
    }
    painter.setRenderHint(QPainter::Antialiasing, false);
    for (QLineF& line : lines) {
        line = placing.map(line).toLine();
    }
    // A light line beside a dark one shows on any colour.
    painter.setPen(QColor(255, 255, 255, 130));
    painter.drawLines(lines);
    painter.translate(-1, -1);
    painter.setPen(QColor(0, 0, 0, 90));
    painter.drawLines(lines);
    painter.translate(1, 1);
    if (lines.empty() && real(plane.rows() * width) > 4096) {
        painter.setFont(textFont(11));
        const QString hint = Tr::tr("Zoom in for groups");
        const QRect box = painter.fontMetrics().boundingRect(hint).adjusted(-6, -3, 6, 3);
        const QRect place(placing.map(region.topLeft()).toPoint() + QPoint(6, 6), box.size());
        painter.fillRect(place, colour(Tone::panel));
        painter.setPen(colour(Tone::muted));
        painter.drawText(place, Qt::AlignCenter, hint);
    }
}

void paintTitle(QPainter& painter, const Study& study, Aspect aspect, const QRect& strip, const QRectF& region) {
    const QString title = study.title(aspect).toUpper();
    painter.setPen(colour(Tone::muted));
    painter.setFont(textFont(11, QFont::DemiBold));
    const int room = strip.width() - painter.fontMetrics().horizontalAdvance(title) - 12;
    painter.drawText(strip, Qt::AlignVCenter | Qt::TextDontClip, title);

    const Plane& plane = study.plane;
    const auto range = [](double from, double to) {
        return QString("%1:%2").arg(std::floor(from + 1e-6), 0, 'f', 0).arg(std::ceil(to - 1e-6), 0, 'f', 0);
    };
    const bool part = region.width() < real(plane.columns()) - 0.5 || region.height() < real(plane.rows()) - 0.5;
    const QString note =
        plane.folded()    ? Tr::tr("rows of %1").arg(toQt(format_count(plane.columns())))
        : plane.tiles > 1 ? Tr::tr("%1 of %2×%3").arg(plane.tiles).arg(plane.down.cells).arg(plane.across.cells)
        : part ? '[' + range(region.top(), region.bottom()) + ", " + range(region.left(), region.right()) + ']'
               : QString();
    painter.setFont(codeFont(10));
    if (painter.fontMetrics().horizontalAdvance(note) <= room) {
        painter.drawText(strip, Qt::AlignVCenter | Qt::AlignRight, note);
    }
}

void paintColourBar(QPainter& painter, const Study& study, Aspect aspect, const QRect& strip) {
    const bool wrong = aspect == errorAspect && study.errors.marked > 0;
    const Shading shading = wrong ? study.wrongShading() : study.shading(aspect);
    const Statistics& figures = study.figures(aspect);
    const QString low = (figures.min < shading.low() && study.style.clips ? "≤" : "") + shortNumber(shading.low());
    const QString high = (figures.max > shading.high() && study.style.clips ? "≥" : "") + shortNumber(shading.high());

    const QRect bar(strip.left(), strip.top(), strip.width(), scaled(5));
    const ColourMap colours(study.ramp(aspect));
    for (int x = 0; x < bar.width(); ++x) {
        const auto shade = static_cast<std::uint8_t>(x * 256 / bar.width());
        painter.fillRect(bar.left() + x, bar.top(), 1, bar.height(),
                         QColor(colours.at({shade, wrong ? Mark::wrong : Mark::value})));
    }
    painter.setFont(codeFont(10));
    painter.setPen(colour(Tone::muted));
    const QRect labels = strip.adjusted(0, bar.height() + 2, 0, 0);
    const int widest =
        std::max(painter.fontMetrics().horizontalAdvance(low), painter.fontMetrics().horizontalAdvance(high));
    painter.drawText(labels, Qt::AlignRight | Qt::TextDontClip, high);
    if (painter.fontMetrics().horizontalAdvance(low + high) + 6 < labels.width()) {
        painter.drawText(labels, Qt::AlignLeft, low);
    }
    const int room = labels.width() / (std::max(widest, scaled(40)) + scaled(20));
    const int parts = shading.high() <= shading.low() ? 1 : room >= 6 ? 4 : room >= 3 ? 2 : 1;
    for (int part = 1; part < parts; ++part) {
        const int x = labels.left() + labels.width() * part / parts;
        painter.drawText(QRect(x - 60, labels.top(), 120, labels.height()), Qt::AlignHCenter,
                         shortNumber(shading.valueAt(static_cast<double>(part) / parts)));
    }
}

QPixmap legendOf(const Statistics& statistics, double pixelRatio) {
    const ColourMap colours(Ramp::grey);
    const QFontMetrics metrics(codeFont(12));
    const int side = scaled(12);
    QPixmap legend(QSize(scaled(700), metrics.height()) * pixelRatio);
    legend.setDevicePixelRatio(pixelRatio);
    legend.fill(Qt::transparent);
    QPainter painter(&legend);
    painter.setFont(codeFont(12));
    painter.setPen(colour(Tone::text));
    int left = 0;
    const auto add = [&](std::size_t count, Mark mark, const QString& word) {
        if (count == 0) {
            return;
        }
        QImage swatch(side, side, QImage::Format_RGB32);
        for (int pixel = 0; pixel < side * side; ++pixel) {
            swatch.setPixel(pixel % side, pixel / side, colours.at({0, mark}, pixel % side, pixel / side));
        }
        const QString text = statistics.exact ? word + ' ' + toQt(format_count(count)) : word;
        left += left > 0 ? 12 : 0;
        painter.drawImage(left, (metrics.height() - side) / 2, swatch);
        painter.drawText(left + side + 5, metrics.ascent(), text);
        left += side + metrics.horizontalAdvance(text) + 6;
    };
    add(statistics.nans, Mark::nan, "NaN");
    add(statistics.infinities, Mark::infinite, "inf");
    add(statistics.unwritten, Mark::unwritten, Tr::tr("never written"));
    painter.end();
    return left == 0 ? QPixmap() : legend.copy(0, 0, static_cast<int>(left * pixelRatio), legend.height());
}

} // namespace lathe::ui
