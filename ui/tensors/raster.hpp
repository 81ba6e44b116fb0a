// Turns a part of a plane into pixels. It reads at most four cells for each, whatever the tensor's size.
#pragma once

#include "study.hpp"

#include <QImage>

namespace lathe::ui {

struct RasterRequest {
    QRectF region; ///< In cells.
    QSize size;    ///< In pixels.
    bool numbered = false;

    bool operator==(const RasterRequest&) const = default;
};

struct Raster {
    struct Number {
        Place place;
        QString text; ///< A line for each channel.
        bool onLight = false;
    };

    RasterRequest request;
    QImage image;
    std::vector<Number> numbers;
    bool sketch = false; ///< Whether some rows stand in for those below them.
};

struct Patience {
    int milliseconds = 0;                   ///< When a picture takes longer than this, a coarser one comes first.
    std::function<void(Raster)> takeSketch; ///< Receives it.
    std::function<bool()> goesOn;
};

/// It may wait for a disk, so it belongs on a lane. Rows are read coarse to fine.
[[nodiscard]] Raster rasterise(const Study& study, Aspect aspect, const ColourMap& colours,
                               const RasterRequest& request, const Patience& patience);

} // namespace lathe::ui
