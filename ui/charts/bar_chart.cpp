#include "bar_chart.hpp"

#include "../state/strings.hpp"
#include "scale.hpp"

#include <algorithm>

namespace lathe::ui {

void BarChart::draw(Canvas& canvas, const QRectF& area) const {
    using Face = Canvas::Face;
    const auto room = static_cast<std::size_t>(std::max(area.height() / 17, 2.0));
    const std::size_t shown = bars.size() > room ? room - 1 : bars.size();
    const double pitch = std::min(26.0, area.height() / static_cast<double>(std::min(bars.size(), room)));
    Scale scale;
    scale.include(0);
    double labels = 0;
    double texts = 0;
    for (std::size_t index = 0; index < shown; ++index) {
        scale.include(std::max(bars[index].value, bars[index].interval ? bars[index].interval->second : 0));
        labels = std::max(labels, Canvas::widthOf(bars[index].label, Face::code));
        texts = std::max(texts, Canvas::widthOf(bars[index].text));
    }
    labels = std::min(labels, area.width() * 0.45);
    const double left = area.left() + labels + 10;
    const double length = std::max(area.right() - texts - 10 - left, 1.0);
    const auto across = [&](double value) {
        return left + length * (scale.places(value) ? std::clamp(scale.fraction(value), 0.0, 1.0) : 0);
    };

    QRectF row(area.left(), area.top(), area.width(), pitch);
    for (std::size_t index = 0; index < shown; ++index, row.translate(0, pitch)) {
        const Bar& bar = bars[index];
        const double middle = row.center().y();
        canvas.write({row.topLeft(), QSizeF(labels, pitch)}, Qt::AlignLeft, bar.label, canvas.ink(Tone::text),
                     Face::code);
        canvas.box({left, middle - 4.5, length, 9}, canvas.ink(Tone::raised), 2);
        canvas.box({left, middle - 4.5, across(bar.value) - left, 9}, bar.colour.value_or(canvas.ink(bar.tone)), 2);
        if (bar.interval) {
            const double low = across(bar.interval->first);
            const double high = across(bar.interval->second);
            canvas.line({{low, middle}, {high, middle}}, canvas.ink(Tone::text));
            for (const double end : {low, high}) {
                canvas.line({{end, middle - 3}, {end, middle + 3}}, canvas.ink(Tone::text));
            }
        }
        canvas.write(row, Qt::AlignRight, bar.text, canvas.ink(Tone::muted));
        canvas.mark(bar.item, {}, row.adjusted(-4, 1, 4, -1));
    }
    if (shown < bars.size()) {
        canvas.write(row, Qt::AlignLeft, Tr::tr("and %1 more").arg(bars.size() - shown), canvas.ink(Tone::muted));
    }
}

} // namespace lathe::ui
