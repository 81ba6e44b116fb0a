// Bars made of coloured parts, each under its label, so that long labels have room.
#pragma once

#include "chart.hpp"

namespace lathe::ui {

struct ShareChart : Chart {
    struct Part {
        double value = 0;
        QColor colour;
        bool hatched = false;
    };
    struct Bar {
        QString label;
        QString text; ///< Its values in words.
        std::vector<Part> parts;
        ChartItem item;
    };
    struct Key {
        QString name;
        Part look;
    };

    std::vector<Bar> bars;   ///< Those that lack room are counted in a last line.
    std::size_t omitted = 0; ///< Further bars, which that line counts too.
    std::vector<Key> legend;

    void draw(Canvas& canvas, const QRectF& area) const override;
};

} // namespace lathe::ui
