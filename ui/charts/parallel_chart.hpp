// Parallel coordinates: a line for each case, through its label on each axis to its result on the last.
#pragma once

#include "chart.hpp"
#include "scale.hpp"

#include <QStringList>

namespace lathe::ui {

struct ParallelChart : Chart {
    struct Dimension {
        QString title;
        QStringList labels; ///< From the bottom.
    };
    struct Line {
        std::vector<int> labels; ///< An index for each dimension.
        double result = 0;       ///< Lower results stand out more.
        ChartItem item;
    };

    /// Past this many, the lowest results are all drawn and the others are thinned evenly.
    static constexpr std::size_t mostLines = 300;

    std::vector<Dimension> dimensions;
    Axis result;
    std::vector<Line> lines;
    ChartItem chosen; ///< Stands out in place of the line with the least result.

    void draw(Canvas& canvas, const QRectF& area) const override;
};

} // namespace lathe::ui
