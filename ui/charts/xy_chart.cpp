#include "xy_chart.hpp"

#include <QPainter>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace lathe::ui {
namespace {

using Style = XyChart::Series::Style;

struct Frame {
    QRectF plot;
    Scale x;
    Scale y;

    [[nodiscard]] double across(double value) const { return plot.left() + plot.width() * x.fraction(value); }
    [[nodiscard]] double up(double value) const { return plot.bottom() - plot.height() * y.fraction(value); }
};

QColor inkOf(const Canvas& canvas, const XyChart::Series& series) {
    return series.colour.value_or(canvas.ink(series.tone));
}

std::vector<double> ticksOf(const Axis& axis, const Scale& scale, int most) {
    if (axis.ticks.empty()) {
        return scale.ticksFor(axis, most);
    }
    const std::size_t stride = (axis.ticks.size() - 1) / static_cast<std::size_t>(std::max(most, 1)) + 1;
    std::vector<double> ticks;
    for (std::size_t index = 0; index < axis.ticks.size(); index += stride) {
        ticks.push_back(axis.ticks[index]);
    }
    return ticks;
}

/// A mark's label stands beside it, and a line's above it and to the left. Between the ends of a solid line, where
/// dashes may run above it, the label stands below.
void drawLabels(const Canvas& canvas, const Frame& frame, const std::vector<XyChart::Series>& all) {
    std::vector<QRectF> taken;
    for (std::size_t index = all.size(); index-- > 0;) {
        const bool marks = all[index].style == Style::marks;
        for (const XyChart::Point& point : all[index].points) {
            if (point.label.isEmpty() || !frame.x.places(point.x) || !frame.y.places(point.y)) {
                continue;
            }
            const QPointF place(frame.across(point.x), frame.up(point.y));
            const double width = Canvas::widthOf(point.label);
            QRectF box(marks ? place.x() + 9 : place.x() - width - 2, place.y() - (marks ? 6 : 15), width, 12);
            if (all[index].style == Style::curve && &point != &all[index].points.back()) {
                box.moveTopLeft(place + QPointF(6, 3));
            }
            if (box.right() > frame.plot.right()) {
                box.moveRight(place.x() - 9);
            }
            box.moveLeft(std::max(box.left(), frame.plot.left()));
            if (std::none_of(taken.begin(), taken.end(), [&](const QRectF& other) { return other.intersects(box); })) {
                canvas.box(box, canvas.ink(Tone::panel, marks ? 0.0F : 0.85F)); // Lines pass behind it.
                canvas.write(box, Qt::AlignLeft, point.label,
                             canvas.ink(all[index].style == Style::dashes ? Tone::muted : Tone::text));
                taken.push_back(box);
            }
        }
    }
}

Qt::PenStyle dashesOf(const XyChart::Series& series) {
    constexpr std::array styles{Qt::SolidLine, Qt::DashLine, Qt::DotLine, Qt::DashDotLine};
    return styles.at(static_cast<std::size_t>(series.pattern) % styles.size());
}

/// A disc, a square, a triangle, a diamond or a triangle on its tip.
void drawMarker(const Canvas& canvas, QPointF centre, const XyChart::Series& series) {
    static const std::array<QPolygonF, 4> shapes{QPolygonF({{-2.8, -2.8}, {2.8, -2.8}, {2.8, 2.8}, {-2.8, 2.8}}),
                                                 QPolygonF({{0, -4.2}, {3.9, 2.8}, {-3.9, 2.8}}),
                                                 QPolygonF({{0, -4}, {4, 0}, {0, 4}, {-4, 0}}),
                                                 QPolygonF({{0, 4.2}, {3.9, -2.8}, {-3.9, -2.8}})};
    if (const auto shape = static_cast<std::size_t>(series.pattern) % (shapes.size() + 1); shape == 0) {
        canvas.dot(centre, 3.2, inkOf(canvas, series));
    } else {
        canvas.painter().setPen(Qt::NoPen);
        canvas.painter().setBrush(inkOf(canvas, series));
        canvas.painter().drawPolygon(shapes.at(shape - 1).translated(centre));
    }
}

void drawMeasured(Canvas& canvas, const Frame& frame, const XyChart::Series& series) {
    const QColor ink = inkOf(canvas, series);
    QPolygonF path;
    for (const XyChart::Point& point : series.points) {
        if (!frame.x.places(point.x) || !frame.y.places(point.y)) {
            continue;
        }
        const QPointF place(frame.across(point.x), frame.up(point.y));
        if (point.low < point.high && frame.y.places(point.low) && frame.y.places(point.high)) {
            const double low = frame.up(point.low);
            const double high = frame.up(point.high);
            canvas.line({{place.x(), low}, {place.x(), high}}, ink);
            for (const double end : {low, high}) {
                canvas.line({{place.x() - 3, end}, {place.x() + 3, end}}, ink);
            }
        }
        path << place;
        canvas.mark(point.item, {place});
    }
    if (path.size() > 1) {
        canvas.line(path, ink, 1.6, dashesOf(series));
    }
    for (const QPointF& place : path) {
        drawMarker(canvas, place, series);
    }
}

void drawSeries(Canvas& canvas, const Frame& frame, const XyChart::Series& series) {
    if (series.style == Style::measured) {
        drawMeasured(canvas, frame, series);
        return;
    }
    // One mark stands for all that fall on its place, so the cost follows the chart's size and not the data's.
    const double grain = series.points.size() > 2000 ? 5 : 2;
    std::set<std::pair<long, long>> taken;
    QPolygonF path;
    for (const XyChart::Point& point : series.points) {
        const bool rug = series.style == Style::rug;
        if (!frame.x.places(point.x) || (!rug && !frame.y.places(point.y))) {
            continue;
        }
        const QPointF place(frame.across(point.x), rug ? frame.plot.top() - 6 : frame.up(point.y));
        if (series.style == Style::level) {
            canvas.line({{frame.plot.left(), place.y()}, {frame.plot.right(), place.y()}}, inkOf(canvas, series), 1,
                        Qt::DashLine);
            return;
        }
        if (series.style == Style::steps && !path.empty()) {
            path << QPointF(place.x(), path.back().y());
        }
        if (series.style == Style::marks) {
            canvas.dot(place, 5.5, canvas.ink(Tone::panel));
            canvas.dot(place, 4.2, inkOf(canvas, series));
            canvas.mark(point.item, {place});
        } else if (series.style != Style::dots && !rug) {
            path << place;
            canvas.mark(point.item, {place});
        } else if (taken.emplace(std::lround(place.x() / grain), std::lround(place.y() / grain)).second) {
            if (rug) {
                canvas.cross(place, 2.5, canvas.ink(series.tone));
            } else {
                canvas.dot(place, 2.3, canvas.ink(series.tone, 0.6F));
            }
            canvas.mark(point.item, {place});
        }
    }
    if (!path.empty()) {
        const bool dashes = series.style == Style::dashes;
        canvas.line(path, inkOf(canvas, series), dashes ? 1 : 2, dashes ? Qt::DashLine : Qt::SolidLine);
        if (!dashes && series.style != Style::curve) {
            canvas.dot(path.back(), 3.5, inkOf(canvas, series));
        }
    }
}

constexpr double legendPitch = 16;

struct LegendEntry {
    const XyChart::Series* series;
    QRectF box; ///< From the left of the footer's first line.
};

double sampleWidth(const XyChart::Series& series) {
    return series.style == Style::measured ? 26 : 12;
}

/// Beside the x title where all fit, and else on up to `mostLines` lines below it.
std::vector<LegendEntry> layOutLegend(const std::vector<XyChart::Series>& all, double beside, double width,
                                      int mostLines) {
    std::vector<LegendEntry> entries;
    double needed = -12;
    for (const XyChart::Series& series : all) {
        if (!series.name.isEmpty() && !series.points.empty()) {
            entries.push_back(
                {&series,
                 {0, 0, std::min(sampleWidth(series) + 4 + Canvas::widthOf(series.name), width), legendPitch}});
            needed += entries.back().box.width() + 12;
        }
    }
    const bool below = needed > beside && mostLines > 0;
    QPointF next(0, below ? legendPitch : 0);
    for (LegendEntry& entry : entries) {
        if (next.x() + entry.box.width() > (below ? width : beside)) {
            next = {0, next.y() + legendPitch};
        }
        entry.box.moveTopLeft(next);
        next.rx() += entry.box.width() + 12;
    }
    std::erase_if(entries, [&](const LegendEntry& entry) { return entry.box.top() > mostLines * legendPitch; });
    return entries;
}

void drawLegendEntry(const Canvas& canvas, const QRectF& box, const XyChart::Series& series) {
    const QPointF reach(sampleWidth(series) / 2, 0);
    const QPointF centre = QPointF(box.left(), box.center().y()) + reach;
    const QColor ink = inkOf(canvas, series);
    if (series.style == Style::dots || series.style == Style::marks) {
        canvas.dot(centre, 2.5, ink);
    } else if (series.style == Style::rug) {
        canvas.cross(centre, 2.5, ink);
    } else if (series.style == Style::measured) {
        canvas.line({centre - reach, centre + reach}, ink, 1.6, dashesOf(series));
        drawMarker(canvas, centre, series);
    } else {
        const bool level = series.style == Style::level || series.style == Style::dashes;
        canvas.line({centre - reach, centre + reach}, ink, level ? 1 : 2, level ? Qt::DashLine : Qt::SolidLine);
    }
    canvas.write(box.adjusted(sampleWidth(series) + 4, 0, 0, 0), Qt::AlignLeft, series.name, canvas.ink(Tone::muted));
}

} // namespace

void XyChart::draw(Canvas& canvas, const QRectF& area) const {
    const std::vector<LegendEntry> legend =
        layOutLegend(series, area.width() - Canvas::widthOf(x.title) - 8, area.width(),
                     static_cast<int>((area.height() - 120) / 2 / legendPitch));
    const double extra = legend.empty() ? 0 : legend.back().box.top();
    Frame frame{area.adjusted(0, y.title.isEmpty() ? 12 : 28, -10, -38 - extra), Scale(x.logarithmic),
                Scale(y.logarithmic)};
    for (const Series& one : series) {
        for (const Point& point : one.points) {
            frame.x.include(one.style == Style::level ? NAN : point.x);
            frame.y.include(one.style == Style::rug ? NAN : point.y);
            if (point.low < point.high) {
                frame.y.include(point.low);
                frame.y.include(point.high);
            }
        }
    }
    std::for_each(x.ticks.begin(), x.ticks.end(), [&](double tick) { frame.x.include(tick); });
    std::for_each(y.ticks.begin(), y.ticks.end(), [&](double tick) { frame.y.include(tick); });
    frame.x.pad(0.02);
    frame.y.pad(0.06);
    const QColor muted = canvas.ink(Tone::muted);
    const std::vector<double> levels = ticksOf(y, frame.y, static_cast<int>(frame.plot.height() / 17));
    double margin = 0;
    for (const double level : levels) {
        margin = std::max(margin, Canvas::widthOf(y.label(level)));
    }
    frame.plot.setLeft(area.left() + margin + 8);
    for (const double level : levels) {
        const double height = std::floor(frame.up(level)) + 0.5;
        canvas.line({{frame.plot.left(), height}, {frame.plot.right(), height}}, canvas.ink(Tone::border, 0.7F));
        canvas.write({area.left(), height - 8, margin, 16}, Qt::AlignRight, y.label(level), muted);
    }
    const double floor = std::floor(frame.plot.bottom()) + 0.5;
    canvas.line({{frame.plot.left(), floor}, {frame.plot.right(), floor}}, canvas.ink(Tone::border));
    for (const double tick : ticksOf(x, frame.x, static_cast<int>(frame.plot.width() / 55))) {
        const double width = Canvas::widthOf(x.label(tick));
        canvas.write({std::min(frame.across(tick) - width / 2, area.right() - width), floor + 3, width, 16},
                     Qt::AlignLeft, x.label(tick), muted);
    }
    canvas.write({area.left(), area.top(), area.width(), 16}, Qt::AlignLeft, y.title, muted);

    const QRectF footer(area.left(), area.bottom() - 16 - extra, area.width(), 16);
    canvas.write(footer, Qt::AlignRight, x.title, muted);
    for (const Series& one : series) {
        drawSeries(canvas, frame, one);
    }
    for (const LegendEntry& entry : legend) {
        drawLegendEntry(canvas, entry.box.translated(footer.topLeft()), *entry.series);
    }
    drawLabels(canvas, frame, series);
}

} // namespace lathe::ui
