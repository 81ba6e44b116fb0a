// The elements along one axis: as a line where they are few, and otherwise as the band that they cover.
#pragma once

#include "../charts/chart.hpp"
#include "study.hpp"

#include <cmath>

namespace lathe::ui {

/// Item `i` is bucket `i`.
struct LineChart : Chart {
    struct Bucket {
        double low = HUGE_VAL; ///< Above `high` while it holds no finite value.
        double high = -HUGE_VAL;
        Mark mark = Mark::value;
    };
    struct Trace {
        QString name;
        Tone tone = Tone::accent;
        std::vector<Bucket> buckets;
    };

    std::size_t first = 0; ///< The index of the first element on show.
    std::size_t count = 0;
    std::vector<Trace> traces; ///< Later ones are drawn on top, and the last one's marks show.
    std::optional<std::pair<double, double>> limits;
    bool logarithmic = false;

    /// Reads `count` elements of the plane's one row, unless `pace` says no.
    void add(const Study& study, Aspect aspect, const Pace& pace);
    /// The index of a bucket's first element.
    [[nodiscard]] std::size_t startOf(std::size_t bucket) const;
    /// Where the elements are drawn within the chart's area.
    [[nodiscard]] static QRectF plotIn(const QRectF& area);

    void draw(Canvas& canvas, const QRectF& area) const override;
};

} // namespace lathe::ui
