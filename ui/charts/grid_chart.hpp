// A heat map over two sets of labels. The lowest value is the brightest.
#pragma once

#include "chart.hpp"
#include "scale.hpp"

#include <QStringList>

namespace lathe::ui {

struct GridChart : Chart {
    struct Tile {
        int column = 0;
        int row = 0;                 ///< From the bottom.
        std::optional<double> value; ///< Nothing shows a cross.
        ChartItem item;
    };

    QString columnTitle;
    QStringList columns;
    QString rowTitle;
    QStringList rows;
    Axis values;
    std::vector<Tile> tiles; ///< The places that have none stay blank.

    void draw(Canvas& canvas, const QRectF& area) const override;
};

} // namespace lathe::ui
