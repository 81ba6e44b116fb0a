#include "line_chart.hpp"

#include "../charts/scale.hpp"

#include <QPainter>

namespace lathe::ui {
namespace {

constexpr std::size_t mostBuckets = 2048;

std::size_t bucketsFor(std::size_t count) {
    return std::min(count, mostBuckets);
}

struct Frame {
    QRectF plot;
    Scale y;
    std::size_t buckets = 0;

    [[nodiscard]] double across(double bucket) const { return plot.left() + plot.width() * bucket / real(buckets); }
    [[nodiscard]] double up(double value) const {
        const double share = y.places(value) ? std::clamp(y.fraction(value), 0.0, 1.0) : value > 1 ? 1 : 0;
        return plot.bottom() - plot.height() * share;
    }
};

void drawLine(Canvas& canvas, const Frame& frame, const LineChart::Trace& trace) {
    const QColor ink = canvas.ink(trace.tone);
    std::optional<QPointF> before;
    for (std::size_t index = 0; index < frame.buckets; ++index) {
        const LineChart::Bucket& bucket = trace.buckets[index];
        if (bucket.low > bucket.high) {
            before.reset();
            continue;
        }
        const QPointF place(frame.across(real(index) + 0.5), frame.up(bucket.low));
        // Stroke by stroke: one long path that crosses itself is very slow to fill.
        if (before) {
            canvas.line({*before, place}, ink, real(frame.buckets) * 3 < frame.plot.width() ? 1.6 : 1);
        }
        if (!before || real(frame.buckets) * 8 < frame.plot.width()) {
            canvas.dot(place, 2.3, ink);
        }
        before = place;
    }
}

/// One stroke for each pixel, which reaches to the end of the one before it.
void drawBand(Canvas& canvas, const Frame& frame, const LineChart::Trace& trace) {
    const auto pixels = static_cast<std::size_t>(frame.plot.width());
    for (std::size_t pixel = 0; pixel < pixels; ++pixel) {
        LineChart::Bucket all;
        const std::size_t start = pixel * frame.buckets / pixels;
        for (std::size_t index = start; index < std::max(start + 1, (pixel + 1) * frame.buckets / pixels); ++index) {
            all = {std::min(all.low, trace.buckets[index].low), std::max(all.high, trace.buckets[index].high)};
        }
        if (const LineChart::Bucket& before = trace.buckets[start - (start > 0 ? 1 : 0)]; all.low <= all.high) {
            const bool joins = before.low <= before.high;
            const double top = frame.up(joins ? std::max(all.high, before.low) : all.high);
            const double bottom = frame.up(joins ? std::min(all.low, before.high) : all.low);
            canvas.painter().fillRect(
                QRectF(std::floor(frame.plot.left()) + real(pixel), top - 0.6, 1, bottom - top + 1.2),
                canvas.ink(trace.tone));
        }
    }
}

} // namespace

std::size_t LineChart::startOf(std::size_t bucket) const {
    return first + bucket * count / bucketsFor(count);
}

void LineChart::add(const Study& study, Aspect aspect, const Pace& pace) {
    Trace& trace =
        traces.emplace_back(Trace{study.title(aspect), aspect == referenceAspect ? Tone::warning : Tone::accent,
                                  std::vector<Bucket>(bucketsFor(count))});
    Reader reader = study.reader(aspect);
    const std::size_t stride = study.plane.across.stride;
    for (std::size_t index = 0; index < trace.buckets.size() && pace(real(index) / real(trace.buckets.size()));
         ++index) {
        Bucket bucket;
        for (std::size_t next = startOf(index), end = startOf(index + 1); next < end; next += Reader::batchSize) {
            const Reader::Batch batch =
                reader.run(study.plane.base + next * stride, stride, std::min(Reader::batchSize, end - next));
            for (std::size_t element = 0; element < batch.values.size(); ++element) {
                const double value = batch.values[element];
                if (batch.plain || (batch.marks[element] <= Mark::wrong && std::isfinite(value))) {
                    bucket.low = std::min(bucket.low, value);
                    bucket.high = std::max(bucket.high, value);
                }
                bucket.mark = std::max(bucket.mark, batch.marks[element]);
            }
        }
        trace.buckets[index] = bucket;
    }
}

QRectF LineChart::plotIn(const QRectF& area) {
    return area.adjusted(52, 30, -4, -22);
}

void LineChart::draw(Canvas& canvas, const QRectF& area) const {
    Frame frame{plotIn(area), Scale(logarithmic), bucketsFor(count)};
    for (const Trace& trace : traces) {
        for (const Bucket& bucket : trace.buckets) {
            for (const double value : {bucket.low, bucket.high}) {
                frame.y.include(limits && std::isfinite(value) ? std::clamp(value, limits->first, limits->second)
                                                               : value);
            }
        }
    }
    frame.y.pad(0.04);
    const QRectF& plot = frame.plot;
    const QColor muted = canvas.ink(Tone::muted);
    for (const double level : frame.y.ticks(static_cast<int>(plot.height() / 30))) {
        const double height = std::floor(frame.up(level)) + 0.5;
        canvas.line({{plot.left(), height}, {plot.right(), height}}, canvas.ink(Tone::border, level == 0 ? 1 : 0.6F));
        canvas.write({area.left() - 6, height - 8, plot.left() - area.left(), 16}, Qt::AlignRight,
                     QString::number(level), muted);
    }
    Scale indices;
    indices.include(real(first));
    indices.include(real(first + count - 1));
    for (const double tick : indices.ticks(static_cast<int>(plot.width() / 85), true)) {
        const QString text = QString::number(tick, 'f', 0);
        const double x = plot.left() + plot.width() * (tick - real(first) + 0.5) / real(count);
        const double width = Canvas::widthOf(text);
        canvas.write({std::min(x - width / 2, area.right() - width), plot.bottom() + 4, width, 16}, Qt::AlignLeft, text,
                     muted);
    }

    double left = plot.left();
    for (const Trace& trace : traces) {
        const bool line = count == frame.buckets && real(count) <= 1.5 * plot.width();
        (line ? drawLine : drawBand)(canvas, frame, trace);
        canvas.line({{left, area.top() + 8}, {left + 12, area.top() + 8}}, canvas.ink(trace.tone), 2);
        canvas.write({left + 17, area.top(), 200, 16}, Qt::AlignLeft, trace.name, muted);
        left += Canvas::widthOf(trace.name) + 32;
    }
    const ColourMap colours(Ramp::error);
    const double width = plot.width() / real(frame.buckets);
    for (std::size_t index = 0; index < frame.buckets; ++index) {
        const Bucket& bucket = traces.back().buckets[index];
        const double x = frame.across(real(index) + 0.5);
        if (bucket.mark != Mark::value) {
            const double thickness = std::clamp(width, 3.0, 12.0);
            canvas.box({x - thickness / 2, plot.top() - 10, thickness, 7},
                       bucket.mark == Mark::wrong ? canvas.ink(Tone::bad) : QColor(colours.at({0, bucket.mark})));
        }
        canvas.mark(index, {}, {x - width / 2, plot.top(), width, plot.height()});
    }
}

} // namespace lathe::ui
