// A chart is a value that draws itself with vector strokes, the same in the window, in an SVG and in a PDF.
#pragma once

#include "../look/theme.hpp"

#include <QPolygonF>

#include <optional>
#include <vector>

class QPainter;

namespace lathe::ui {

/// What a mark stands for, such as a row of a table. The chart's maker gives the numbers their meaning.
using ChartItem = std::optional<std::size_t>;

/// Where an item was drawn: a dot (one point), a line (several), or else `area`.
struct Spot {
    std::size_t item = 0;
    QPolygonF points;
    QRectF area;
};

/// The strokes that charts share. Lengths are pixels at a scale of 100%.
class Canvas {
public:
    enum class Face : std::uint8_t { plain, strong, code };

    Canvas(QPainter& painter, bool dark);

    [[nodiscard]] QPainter& painter() const { return painter_; }
    [[nodiscard]] QColor ink(Tone tone, float opacity = 1) const;
    [[nodiscard]] static double widthOf(const QString& text, Face face = Face::plain);

    /// One line, centred vertically in `box` and cut short to its width.
    void write(const QRectF& box, Qt::Alignment alignment, const QString& text, const QColor& colour,
               Face face = Face::plain) const;
    void line(const QPolygonF& points, const QColor& colour, double width = 1,
              Qt::PenStyle style = Qt::SolidLine) const;
    void dot(QPointF centre, double radius, const QColor& colour) const;
    void cross(QPointF centre, double radius, const QColor& colour) const;
    void box(const QRectF& area, const QColor& colour, double rounding = 0) const;

    void mark(const ChartItem& item, const QPolygonF& points, const QRectF& area = {});
    [[nodiscard]] const std::vector<Spot>& spots() const { return spots_; }

private:
    QPainter& painter_;
    bool dark_;
    std::vector<Spot> spots_;
};

class Chart {
public:
    virtual ~Chart() = default;
    virtual void draw(Canvas& canvas, const QRectF& area) const = 0;
};

} // namespace lathe::ui
