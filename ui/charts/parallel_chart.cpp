#include "parallel_chart.hpp"

#include <algorithm>
#include <cmath>

namespace lathe::ui {
namespace {

using Face = Canvas::Face;
using Lines = std::vector<const ParallelChart::Line*>;

/// Lowest result first.
Lines thinned(Lines lines) {
    std::stable_sort(lines.begin(), lines.end(), [](const auto* a, const auto* b) { return a->result < b->result; });
    constexpr std::size_t most = ParallelChart::mostLines;
    constexpr std::size_t kept = most / 4;
    for (std::size_t index = kept; lines.size() > most && index < most; ++index) {
        lines[index] = lines[kept + (index - kept) * (lines.size() - 1 - kept) / (most - 1 - kept)];
    }
    lines.resize(std::min(lines.size(), most));
    return lines;
}

/// On a patch of the background, so that it reads over the lines.
void writeTag(const Canvas& canvas, QPointF centre, const QString& text, double room) {
    const double width = std::min(Canvas::widthOf(text, Face::code), room);
    const QRectF box(centre.x() - width / 2, centre.y() - 6.5, width, 13);
    canvas.box(box.adjusted(-3, 0, 3, 0), canvas.ink(Tone::panel, 0.88F), 3);
    canvas.write(box, Qt::AlignHCenter, text, canvas.ink(Tone::text), Face::code);
}

} // namespace

void ParallelChart::draw(Canvas& canvas, const QRectF& area) const {
    Scale scale(result.logarithmic);
    Lines placed;
    for (const Line& line : lines) {
        if (scale.places(line.result)) {
            scale.include(line.result);
            placed.push_back(&line);
        }
    }
    if (dimensions.empty()) {
        return;
    }
    scale.pad(0.02);
    placed = thinned(std::move(placed));
    std::stable_partition(placed.begin(), placed.end(), [this](const Line* line) { return line->item == chosen; });

    const auto count = static_cast<double>(dimensions.size());
    const double lead = std::clamp(Canvas::widthOf(dimensions.front().title, Face::code) / 2, 20.0, 44.0);
    QRectF plot = area.adjusted(lead, 28, -58, -10);
    const double pitch = plot.width() / count;
    // Titles that would collide take turns on two lines.
    const bool staggered = std::any_of(dimensions.begin(), dimensions.end(), [&](const Dimension& dimension) {
        return Canvas::widthOf(dimension.title, Face::code) > pitch - 6;
    });
    plot.setTop(plot.top() + (staggered ? 13 : 0));
    const auto placeOf = [&](std::size_t axis, int label) {
        const auto last = static_cast<double>(dimensions[axis].labels.size() - 1);
        return QPointF(plot.left() + static_cast<double>(axis) * pitch,
                       plot.bottom() - plot.height() * (last > 0 ? label / last : 0.5));
    };
    const auto resultAt = [&](double value) {
        return QPointF(plot.right(), plot.bottom() - plot.height() * scale.fraction(value));
    };

    for (std::size_t axis = 0; axis <= dimensions.size(); ++axis) {
        const double x = plot.left() + static_cast<double>(axis) * pitch;
        canvas.line({{x, plot.top()}, {x, plot.bottom()}}, canvas.ink(Tone::muted, 0.6F));
        const bool last = axis == dimensions.size();
        const QString& title = last ? result.title : dimensions[axis].title;
        const Face face = last ? Face::plain : Face::code;
        const double width = std::min(Canvas::widthOf(title, face), (staggered ? 2 : 1) * pitch - 6);
        canvas.write(
            {std::max(x - width / 2, area.left()), area.top() + (staggered && axis % 2 == 1 ? 13 : 0), width, 16},
            Qt::AlignHCenter, title, canvas.ink(Tone::muted), face);
    }
    const std::size_t fast = std::clamp<std::size_t>(lines.size() / 10, 1, mostLines / 10);
    const float faint = placed.size() > 100 ? 0.16F : 0.3F;
    for (std::size_t rank = placed.size(); rank-- > 0;) {
        QPolygonF path;
        for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
            path << placeOf(axis, placed[rank]->labels.at(axis));
        }
        path << resultAt(placed[rank]->result);
        canvas.line(path,
                    rank == 0      ? canvas.ink(Tone::good)
                    : rank <= fast ? canvas.ink(Tone::accent, 0.7F)
                                   : canvas.ink(Tone::muted, faint),
                    rank == 0 ? 2.5 : 1);
        canvas.mark(placed[rank]->item, path);
    }
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis) {
        const QStringList& labels = dimensions[axis].labels;
        const auto stride =
            static_cast<int>(std::ceil(15 * static_cast<double>(labels.size() - 1) / std::max(plot.height(), 1.0)));
        for (int label = 0; label < labels.size(); label += std::max(stride, 1)) {
            writeTag(canvas, placeOf(axis, label), labels[label],
                     axis == 0 ? std::min(2 * lead, pitch) - 8 : pitch - 8);
        }
    }
    for (const double tick : scale.ticksFor(result, static_cast<int>(plot.height() / 22))) {
        const QPointF place = resultAt(tick);
        canvas.line({place, place + QPointF(3, 0)}, canvas.ink(Tone::muted));
        canvas.write({place.x() + 7, place.y() - 8, 51, 16}, Qt::AlignLeft, result.label(tick),
                     canvas.ink(Tone::muted));
    }
}

} // namespace lathe::ui
