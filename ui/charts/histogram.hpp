// How many values fall into each of a row of equal bins.
#pragma once

#include "chart.hpp"
#include "scale.hpp"

#include <span>

namespace lathe::ui {

/// Item `i` is bin `i`.
struct Histogram : Chart {
    struct Marker {
        QString name;
        double value = 0;
    };

    Axis x;
    double low = 0; ///< The first bin's lower edge.
    double high = 0;
    std::vector<std::uint64_t> counts;
    bool logarithmicCounts = false; ///< Shows rare values beside very common ones.
    std::optional<QColor> fill;     ///< In place of the accent.
    std::vector<Marker> markers;    ///< Dashed lines, such as the median.

    /// Sets the edges and the counts, leaving out what `x` cannot place. A logarithmic `x` gives bins of equal ratio.
    void count(std::span<const double> values, std::size_t bins);
    /// The lower edge of a bin; `counts.size()` gives the last one's upper edge.
    [[nodiscard]] double edge(std::size_t bin) const;

    void draw(Canvas& canvas, const QRectF& area) const override;
};

} // namespace lathe::ui
