#include "share_chart.hpp"

#include "../state/strings.hpp"

#include <algorithm>
#include <cmath>

namespace lathe::ui {
namespace {

void drawPart(const Canvas& canvas, const QRectF& box, const ShareChart::Part& part) {
    canvas.box(box, part.colour, 1.5);
    for (int stripe = 1; part.hatched && stripe * 5 < box.width(); ++stripe) {
        const double x = box.left() + stripe * 5;
        canvas.line({{x - 3, box.bottom()}, {x, box.top()}}, canvas.ink(Tone::panel), 1.2);
    }
}

} // namespace

void ShareChart::draw(Canvas& canvas, const QRectF& area) const {
    constexpr double leastPitch = 28;
    constexpr double lineHeight = 16;
    const double height = area.height() - (legend.empty() ? 0 : lineHeight);
    const bool all = omitted == 0 && static_cast<double>(bars.size()) * leastPitch <= height;
    const double room = height - (all ? 0 : lineHeight);
    const std::size_t shown = std::min(bars.size(), static_cast<std::size_t>(std::max(room / leastPitch, 1.0)));
    const double pitch = std::floor(std::clamp(room / std::max(static_cast<double>(shown), 1.0), leastPitch, 38.0));
    double longest = 0;
    for (const Bar& bar : bars) {
        double sum = 0;
        for (const Part& part : bar.parts) {
            sum += part.value;
        }
        longest = std::max(longest, sum);
    }

    const QColor muted = canvas.ink(Tone::muted);
    QRectF line(area.left(), area.top(), area.width(), lineHeight);
    for (std::size_t index = 0; index < shown; ++index, line.translate(0, pitch)) {
        const Bar& bar = bars[index];
        const double words = std::min(Canvas::widthOf(bar.text), area.width() * 0.75);
        canvas.write(line.adjusted(0, 0, -words - 8, 0), Qt::AlignLeft, bar.label, canvas.ink(Tone::text),
                     Canvas::Face::code);
        canvas.write(line.adjusted(line.width() - words, 0, 0, 0), Qt::AlignRight, bar.text, muted);
        QRectF box(line.left(), line.bottom() + 1, line.width(), 7);
        canvas.box(box, canvas.ink(Tone::raised), 1.5);
        for (const Part& part : bar.parts) {
            if (part.value > 0) {
                box.setWidth(std::max(line.width() * part.value / longest, 1.5));
                drawPart(canvas, box, part);
                box.moveLeft(box.right());
            }
        }
        canvas.mark(bar.item, {}, line.adjusted(-4, 0, 4, 11));
    }
    if (const std::size_t rest = bars.size() - shown + omitted; rest > 0) {
        canvas.write(line, Qt::AlignLeft, Tr::tr("and %1 more").arg(rest), muted);
    }
    line.moveBottom(area.bottom());
    for (const Key& key : legend) {
        drawPart(canvas, {line.left(), line.center().y() - 3.5, 12, 7}, key.look);
        canvas.write(line.adjusted(16, 0, 0, 0), Qt::AlignLeft, key.name, muted);
        line.setLeft(line.left() + Canvas::widthOf(key.name) + 26);
    }
}

} // namespace lathe::ui
