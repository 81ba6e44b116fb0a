// The colours of a timeline's events, and the words for their times and places.
#pragma once

#include <lathe/profiler/timeline.hpp>

#include <QColor>
#include <QString>

namespace lathe::ui {

/// A device's work has the device's colour, and the host's calls to it a paler one.
[[nodiscard]] QColor fillOf(const Timeline::Kind& kind);
[[nodiscard]] QColor colourOf(const Timeline::Group& group);
/// On one line, short enough to draw, and without what every C++ kernel's name begins with.
[[nodiscard]] QString shortName(const Timeline::Kind& kind);
/// "Host", or the device's id.
[[nodiscard]] QString placeOf(const Timeline::Kind& kind);
/// "340 ns", "4.20 µs".
[[nodiscard]] QString durationText(double ns);
/// A moment, in the unit that suits `magnitude` and with the digits that show `step`: "312.455 ms".
[[nodiscard]] QString momentText(double ns, double step, double magnitude);

} // namespace lathe::ui
