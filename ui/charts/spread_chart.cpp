#include "spread_chart.hpp"

#include "../state/strings.hpp"
#include "scale.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace lathe::ui {
namespace {

/// A row's samples as percentages off their median.
struct Deviations {
    std::vector<double> inOrder;
    std::vector<double> sorted;

    explicit Deviations(const std::vector<double>& samples) : inOrder(samples), sorted(samples) {
        std::sort(sorted.begin(), sorted.end());
        const double median = quantile(0.5);
        for (std::vector<double>* values : {&inOrder, &sorted}) {
            for (double& value : *values) {
                value = median > 0 ? 100 * (value / median - 1) : 0;
            }
        }
    }

    [[nodiscard]] double quantile(double share) const {
        if (sorted.empty()) {
            return 0;
        }
        const double place = share * static_cast<double>(sorted.size() - 1);
        const auto below = static_cast<std::size_t>(place);
        return std::lerp(sorted[below], sorted[std::min(below + 1, sorted.size() - 1)], place - std::floor(place));
    }
};

void drawRow(const Canvas& canvas, const SpreadChart::Row& row, const Deviations& deviations, const Scale& scale,
             const QRectF& strip) {
    const auto across = [&](double value) {
        return strip.left() + strip.width() * std::clamp(scale.fraction(value), 0.0, 1.0);
    };
    const double middle = strip.center().y();
    QColor faint = row.colour;
    faint.setAlphaF(0.55F);
    std::set<std::pair<long, long>> taken;
    int below = 0;
    int above = 0;
    for (std::size_t index = 0; index < deviations.inOrder.size(); ++index) {
        const double value = deviations.inOrder[index];
        // Steps of the golden ratio scatter evenly, and the same way every time.
        const QPointF place(across(value), middle + 12 * (std::fmod(static_cast<double>(index) * 0.618034, 1) - 0.5));
        if (value < scale.low() || value > scale.high()) {
            ++(value < scale.low() ? below : above);
        } else if (index < row.flagged.size() && row.flagged[index]) {
            canvas.cross(place, 2, canvas.ink(Tone::bad));
        } else if (taken.emplace(std::lround(place.x() / 3), std::lround(place.y() / 3)).second) {
            canvas.dot(place, 1.6, faint);
        }
    }
    const double first = across(deviations.quantile(0.25));
    const double third = across(deviations.quantile(0.75));
    canvas.line(QPolygonF(QRectF(first, middle - 7, third - first, 14)), canvas.ink(Tone::text), 0.9);
    if (below > 0) {
        canvas.write({strip.left() - 32, strip.top(), 30, strip.height()}, Qt::AlignRight, QString("‹%1").arg(below),
                     canvas.ink(Tone::warning));
    }
    if (above > 0) {
        canvas.write({strip.right() + 3, strip.top(), 32, strip.height()}, Qt::AlignLeft, QString("%1›").arg(above),
                     canvas.ink(Tone::warning));
    }
}

} // namespace

void SpreadChart::draw(Canvas& canvas, const QRectF& area) const {
    std::vector<Deviations> all;
    all.reserve(rows.size());
    Scale scale;
    scale.include(-0.5);
    scale.include(0.5);
    double labels = 0;
    double texts = 0;
    for (const Row& row : rows) {
        all.emplace_back(row.samples);
        scale.include(all.back().quantile(0.02));
        scale.include(std::min(all.back().quantile(0.95), 100.0));
        labels = std::max(labels, Canvas::widthOf(row.label));
        texts = std::max(texts, Canvas::widthOf(row.text));
    }
    scale.pad(0.08);
    labels = std::min(labels, area.width() * 0.4);
    const QRectF plot = area.adjusted(labels + 28, 0, -texts - 36, -axisHeight);
    const QColor muted = canvas.ink(Tone::muted);
    for (const double tick : scale.ticks(static_cast<int>(plot.width() / 50))) {
        const double x = plot.left() + plot.width() * scale.fraction(tick);
        canvas.line({{x, plot.top()}, {x, plot.bottom()}}, canvas.ink(tick == 0 ? Tone::muted : Tone::border, 0.7F));
        canvas.write({x - 25, plot.bottom() + 3, 50, 16}, Qt::AlignHCenter,
                     (tick > 0 ? "+" : "") + QString::number(tick).replace('-', "−") + "%", muted);
    }
    canvas.write({plot.left(), area.bottom() - 16, plot.width(), 16}, Qt::AlignHCenter,
                 Tr::tr("Time against the median"), muted);
    QRectF line(area.left(), area.top(), area.width(),
                plot.height() / static_cast<double>(std::max<std::size_t>(rows.size(), 1)));
    for (std::size_t index = 0; index < rows.size(); ++index, line.translate(0, line.height())) {
        canvas.write({line.topLeft(), QSizeF(labels, line.height())}, Qt::AlignLeft, rows[index].label,
                     canvas.ink(Tone::text));
        canvas.write(line, Qt::AlignRight, rows[index].text, muted);
        drawRow(canvas, rows[index], all[index], scale, {plot.left(), line.top(), plot.width(), line.height()});
        canvas.mark(rows[index].item, {}, line);
    }
}

} // namespace lathe::ui
