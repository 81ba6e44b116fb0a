// Dots and lines over two numeric axes.
#pragma once

#include "chart.hpp"
#include "scale.hpp"

namespace lathe::ui {

struct XyChart : Chart {
    struct Point {
        double x = 0;
        double y = 0;
        ChartItem item;
        QString label;  ///< Left out where the label of a later series has the place.
        double low = 0; ///< With `high`, an error bar for a measured series. Both 0 for none.
        double high = 0;
    };
    struct Series {
        enum class Style : std::uint8_t {
            dots,
            line,
            steps,    ///< Keeps each y until the next x.
            level,    ///< A dashed line across the chart, at the first point's y.
            rug,      ///< Crosses above the chart, for what has an x but no y.
            curve,    ///< A line whose end means nothing, and so has no dot.
            dashes,   ///< The same, thin and dashed.
            marks,    ///< Large dots, for a few points that each matter.
            measured, ///< A line with a marker and an error bar at every point.
        };
        QString name; ///< For the legend.
        Style style = Style::line;
        Tone tone = Tone::accent;
        std::vector<Point> points;
        std::optional<QColor> colour; ///< In place of the tone, as for a device.
        int pattern = 0; ///< Gives a measured series its marker and dashes, which tell it apart in black and white.
    };

    Axis x;
    Axis y;
    std::vector<Series> series;

    void draw(Canvas& canvas, const QRectF& area) const override;
};

} // namespace lathe::ui
