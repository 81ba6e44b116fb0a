#include "histogram.hpp"

#include <algorithm>
#include <cmath>

namespace lathe::ui {

void Histogram::count(std::span<const double> values, std::size_t bins) {
    Scale scale(x.logarithmic);
    for (const double value : values) {
        scale.include(value);
    }
    counts.assign(scale.empty() ? 0 : bins, 0);
    if (counts.empty()) {
        return;
    }
    if (scale.low() == scale.high()) {
        scale.include(scale.low() * 0.9);
        scale.include(scale.high() * 1.1);
        scale.pad(0);
    }
    low = scale.low();
    high = scale.high();
    for (const double value : values) {
        if (scale.places(value)) {
            ++counts[std::min(static_cast<std::size_t>(scale.fraction(value) * static_cast<double>(bins)), bins - 1)];
        }
    }
}

double Histogram::edge(std::size_t bin) const {
    const double share = static_cast<double>(bin) / static_cast<double>(counts.size());
    return x.logarithmic ? low * std::pow(high / low, share) : low + (high - low) * share;
}

void Histogram::draw(Canvas& canvas, const QRectF& area) const {
    Scale scale(x.logarithmic);
    scale.include(low);
    scale.include(high);
    if (counts.empty() || scale.empty()) {
        return;
    }
    const QColor muted = canvas.ink(Tone::muted);
    const std::uint64_t most = std::max<std::uint64_t>(*std::max_element(counts.begin(), counts.end()), 1);
    const QString top = QString::number(most);
    const double margin = Canvas::widthOf(top);
    const QRectF plot = area.adjusted(margin + 6, markers.empty() ? 8 : 18, -4, x.title.isEmpty() ? -20 : -36);
    const double floor = std::floor(plot.bottom());
    const double ceiling = std::floor(plot.top());
    canvas.line({{plot.left(), ceiling + 0.5}, {plot.right(), ceiling + 0.5}}, canvas.ink(Tone::border, 0.7F));
    canvas.line({{plot.left(), floor + 0.5}, {plot.right(), floor + 0.5}}, canvas.ink(Tone::border));
    canvas.write({area.left(), ceiling - 8, margin, 16}, Qt::AlignRight, top, muted);
    canvas.write({area.left(), floor - 8, margin, 16}, Qt::AlignRight, "0", muted);

    const auto weight = [this](std::uint64_t number) {
        return logarithmicCounts ? std::log1p(static_cast<double>(number)) : static_cast<double>(number);
    };
    const double pitch = plot.width() / static_cast<double>(counts.size());
    for (std::size_t bin = 0; bin < counts.size(); ++bin) {
        if (counts[bin] > 0) {
            const double left = std::round(plot.left() + pitch * static_cast<double>(bin));
            const double right = std::round(plot.left() + pitch * static_cast<double>(bin + 1));
            const double height = std::max((floor - ceiling) * weight(counts[bin]) / weight(most), 2.0);
            const double width = std::max(right - left - (pitch > 4 ? 1 : 0), 1.0);
            canvas.box({left, floor - height, width, height}, fill.value_or(canvas.ink(Tone::accent)),
                       pitch > 6 ? 1.5 : 0);
            canvas.mark(bin, {}, {left, ceiling, width, floor - ceiling});
        }
    }

    // Centred on a value, but kept inside the chart.
    const auto label = [&](double value, double y, const QString& text, const QColor& ink) {
        const double width = Canvas::widthOf(text);
        const double left = plot.left() + plot.width() * scale.fraction(value) - width / 2;
        canvas.write({std::max(std::min(left, area.right() - width), area.left()), y, width, 16}, Qt::AlignLeft, text,
                     ink);
    };
    for (const double tick : scale.ticksFor(x, static_cast<int>(plot.width() / 55))) {
        label(tick, floor + 3, x.label(tick), muted);
    }
    for (const Marker& marker : markers) {
        if (marker.value >= low && marker.value <= high) {
            const double across = std::floor(plot.left() + plot.width() * scale.fraction(marker.value)) + 0.5;
            canvas.line({{across, ceiling - 2}, {across, floor}}, canvas.ink(Tone::text), 1, Qt::DashLine);
            label(marker.value, area.top(), marker.name, canvas.ink(Tone::text));
        }
    }
    canvas.write({area.left(), area.bottom() - 16, area.width(), 16}, Qt::AlignRight, x.title, muted);
}

} // namespace lathe::ui
