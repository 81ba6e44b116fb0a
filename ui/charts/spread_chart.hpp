// How samples lie around their median, in rows that share one axis of percentages.
#pragma once

#include "chart.hpp"

namespace lathe::ui {

struct SpreadChart : Chart {
    struct Row {
        QString label;
        QString text; ///< The median in words.
        std::vector<double> samples;
        std::vector<bool> flagged; ///< Samples that are drawn as crosses. May be shorter than `samples`.
        QColor colour;
        ChartItem item;
    };

    static constexpr int rowHeight = 22;
    static constexpr int axisHeight = 36;

    std::vector<Row> rows;

    /// The axis spans most samples of most rows. The others are counted at its ends.
    void draw(Canvas& canvas, const QRectF& area) const override;
};

} // namespace lathe::ui
