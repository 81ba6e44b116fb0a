// Labelled bars that start at zero, one under the other, each with an interval if it has one.
#pragma once

#include "chart.hpp"

namespace lathe::ui {

struct BarChart : Chart {
    struct Bar {
        QString label;
        double value = 0;
        QString text; ///< The value in words.
        Tone tone = Tone::accent;
        std::optional<std::pair<double, double>> interval;
        ChartItem item;
        std::optional<QColor> colour; ///< In place of the tone, as for a device.
    };

    std::vector<Bar> bars; ///< Those that lack room are counted in a last line.

    void draw(Canvas& canvas, const QRectF& area) const override;
};

} // namespace lathe::ui
