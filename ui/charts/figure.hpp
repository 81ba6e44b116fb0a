// A chart with the words that go with it.
#pragma once

#include "chart.hpp"

#include <memory>

namespace lathe::ui {

struct ChartFigure {
    QString title;
    QString caption;
    std::shared_ptr<const Chart> chart;
    int height = 280; ///< That suits it on a page, in pixels.
};

} // namespace lathe::ui
