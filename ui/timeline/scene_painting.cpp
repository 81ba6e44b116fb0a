// Paints a Scene.
#include "../charts/scale.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"
#include "event_style.hpp"
#include "scene.hpp"

#include <lathe/base/units.hpp>

#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <cmath>

namespace lathe::ui {
namespace {

/// More would hide the events. The selected event's are always drawn.
constexpr std::size_t mostArrows = 60;
/// Past these, events that are mere lines get none.
constexpr std::size_t fewArrows = 20;
constexpr int leastNamed = 44; ///< The width of a box that holds some of its name.
constexpr int dimmed = 45;     ///< The opacity, of 255, of what a search does not match.

QColor translucent(QColor ink, float opacity) {
    ink.setAlphaF(opacity);
    return ink;
}

QRgb faded(QRgb ink, int opacity) {
    return qPremultiply(qRgba(qRed(ink), qGreen(ink), qBlue(ink), opacity));
}

std::span<QRgb> pixelsOf(QImage& image, int line) {
    return {reinterpret_cast<QRgb*>(image.scanLine(line)), static_cast<std::size_t>(image.width())};
}

void write(QPainter& painter, const QRect& box, int alignment, const QString& text, const QColor& ink) {
    painter.setPen(ink);
    painter.drawText(box, alignment | Qt::AlignVCenter | Qt::TextSingleLine,
                     painter.fontMetrics().elidedText(text, Qt::ElideRight, box.width()));
}

/// A curve from the start of one box to the start of another.
void drawArrow(QPainter& painter, const QRectF& from, const QRectF& to, const QColor& ink, double width) {
    const bool down = to.top() >= from.top();
    const QPointF tail(from.left() + std::min(from.width() / 2, 2.5), down ? from.bottom() - 2 : from.top() + 2);
    const QPointF tip(to.left() + std::min(to.width() / 2, 2.5), down ? to.top() : to.bottom());
    const double head = scaled(3) * (0.5 + width / 2);
    const QPointF neck = tip - QPointF(0, down ? 1.7 * head : -1.7 * head);
    const QPointF pull(0, (neck.y() - tail.y()) * 0.6);
    QPainterPath path(tail);
    path.cubicTo(tail + pull, neck - pull, neck);
    painter.strokePath(path, QPen(ink, width));
    painter.setPen(Qt::NoPen);
    painter.setBrush(ink);
    painter.drawPolygon(QPolygonF{tip, neck - QPointF(head, 0), neck + QPointF(head, 0)});
}

} // namespace

QRgb Scene::fill(std::uint32_t kind) {
    if (fills_[kind] == 0) {
        fills_[kind] = fillOf(timeline_->kinds()[kind]).rgb();
    }
    return fills_[kind];
}

void Scene::paint(QPainter& painter) {
    const QRect lanes(0, plot_.top(), plot_.right() + scaled(11), plot_.height());
    painter.fillRect(QRect(QPoint(), lanes.bottomRight()), colour(Tone::panel));
    painter.setFont(textFont(11));
    paintOverview(painter);
    paintRuler(painter);

    painter.setClipRect(lanes);
    for (const Strip& strip : visibleStrips()) {
        if (strip.holds == Strip::Holds::group) {
            const QRect band = areaOf(strip).adjusted(-plot_.left(), 0, scaled(11), 0);
            painter.fillRect(band, colour(Tone::window));
            painter.fillRect(band.left(), band.top(), band.width(), 1, colour(Tone::border));
        } else {
            paintName(painter, strip);
        }
    }
    painter.setClipRect(plot_);
    unfolded_.clear();
    for (const Strip& strip : visibleStrips()) {
        if (strip.holds == Strip::Holds::row) {
            paintRow(painter, strip);
        } else if (strip.holds == Strip::Holds::counter) {
            paintCounter(painter, strip);
        }
    }
    painter.setRenderHint(QPainter::Antialiasing);
    paintArrows(painter);
    paintMarks(painter);
    painter.setClipRect(plot_.adjusted(0, overview_.bottom() + 2 - plot_.top(), 0, 0));
    paintRange(painter);
    // Last, so that arrows pass behind the words.
    painter.setClipRect(lanes);
    for (const Strip& strip : visibleStrips()) {
        if (strip.holds == Strip::Holds::group) {
            paintGroup(painter, strip);
        }
    }
}

void Scene::drawOverview() {
    const TimeRange whole = timeline_->whole();
    const int width = overview_.width();
    const int groups = static_cast<int>(std::clamp<std::size_t>(timeline_->groups().size(), 1, 6));
    const double pixelsPerNs = width / std::max(static_cast<double>(whole.end), 1.0);
    overviewPicture_ = QImage(width, groups, QImage::Format_RGB32);
    overviewPicture_.fill(colour(Tone::raised));
    for (std::size_t row = 0; row < std::min<std::size_t>(timeline_->rows().size(), 400); ++row) {
        const std::size_t group = timeline_->lanes()[timeline_->rows()[row].lane].group;
        const std::span<QRgb> pixels = pixelsOf(overviewPicture_, std::min(static_cast<int>(group), groups - 1));
        timeline_->fold(row, whole, whole.end / width, nullptr, pieces_);
        for (const Timeline::Piece& piece : pieces_) {
            const auto column = [&](std::int64_t time) {
                return std::min(static_cast<int>(static_cast<double>(time) * pixelsPerNs), width - 1);
            };
            std::fill(pixels.begin() + column(piece.time.start), pixels.begin() + column(piece.time.end) + 1,
                      fill(piece.kind));
        }
    }
}

void Scene::paintOverview(QPainter& painter) {
    if (overviewPicture_.isNull()) {
        drawOverview();
    }
    painter.drawImage(overview_, overviewPicture_);
    const double whole = std::max(static_cast<double>(timeline_->whole().end), 1.0);
    const auto across = [&](double time) {
        return overview_.left() + static_cast<int>(std::clamp(time / whole, 0.0, 1.0) * overview_.width());
    };
    const int left = std::min(across(start), overview_.right() - 2);
    const QRect window(left, overview_.top(), std::max(across(start + length) - left, 3), overview_.height());
    const QColor veil = translucent(colour(Tone::panel), 0.55F);
    painter.fillRect(QRect(overview_.topLeft(), window.bottomLeft() - QPoint(1, 0)), veil);
    painter.fillRect(QRect(window.topRight() + QPoint(1, 0), overview_.bottomRight()), veil);
    painter.setPen(colour(window == overview_ ? Tone::border : Tone::accent));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(window.adjusted(-1, -1, 0, 0));
    write(painter, {scaled(18), overview_.top(), overview_.left() - scaled(24), overview_.height()}, Qt::AlignLeft,
          Tr::tr("%1 of %2").arg(durationText(std::min(length, whole)), durationText(whole)), colour(Tone::muted));
}

void Scene::paintRuler(QPainter& painter) const {
    Scale scale;
    scale.include(start);
    scale.include(start + length);
    const std::vector<double> ticks = scale.ticks(plot_.width() / scaled(100), true);
    const double step = ticks.size() > 1 ? ticks[1] - ticks[0] : length / 10;
    const int top = plot_.top() - scaled(20);
    for (const double tick : ticks) {
        const int x = static_cast<int>(xOf(std::llround(tick)));
        painter.fillRect(x, top + scaled(4), 1, scaled(16), colour(Tone::border));
        painter.fillRect(x, plot_.top(), 1, plot_.height(), tint(Tone::border, 0.45F));
        const QString text = momentText(tick, step, start + length);
        const QRect box(x + 5, top, painter.fontMetrics().horizontalAdvance(text) + 2, scaled(20));
        if (box.right() <= plot_.right() && !box.intersects(rangeTag())) {
            write(painter, box, Qt::AlignLeft, text, colour(Tone::muted));
        }
    }
}

void Scene::paintGroup(QPainter& painter, const Strip& strip) const {
    const Timeline::Group& group = timeline_->groups()[strip.index];
    QRect band = areaOf(strip).adjusted(-plot_.left(), 0, scaled(11), 0);
    const QString name = toQt(group.name).left(200);
    const QString description = toQt(group.description).left(200);
    const QFont strong = textFont(12, QFont::DemiBold);
    const int indent = QFontMetrics(strong).horizontalAdvance(name) + scaled(10);
    painter.fillRect(0, band.top() + 1, scaled(36) + indent + painter.fontMetrics().horizontalAdvance(description),
                     band.height() - 1, colour(Tone::window));
    painter.save();
    painter.setPen(Qt::NoPen);
    painter.setBrush(colourOf(group));
    const QPointF centre(scaled(22), band.top() + band.height() / 2.0 + 0.5);
    const double arm = scaled(4);
    painter.drawPolygon(
        collapsed.contains(strip.index)
            ? QPolygonF{centre + QPointF(-arm * 0.7, -arm), centre + QPointF(-arm * 0.7, arm), centre + QPointF(arm, 0)}
            : QPolygonF{centre + QPointF(-arm, -arm * 0.7), centre + QPointF(arm, -arm * 0.7),
                        centre + QPointF(0, arm)});
    band.adjust(scaled(33), 1, -scaled(12), 0);
    painter.setFont(strong);
    write(painter, band, Qt::AlignLeft, name, colour(Tone::text));
    painter.restore();
    write(painter, band.adjusted(indent, 0, 0, 0), Qt::AlignLeft, description, colour(Tone::muted));
}

void Scene::paintName(QPainter& painter, const Strip& strip) const {
    const QRect area = areaOf(strip);
    const QRect box(scaled(33), area.top(), plot_.left() - scaled(39), area.height());
    if (strip.holds == Strip::Holds::counter) {
        write(painter, box, Qt::AlignLeft, toQt(timeline_->counters()[strip.index].name), colour(Tone::muted));
        return;
    }
    const Timeline::Lane& lane = timeline_->lanes()[timeline_->rows()[strip.index].lane];
    // A tall lane keeps its name in sight.
    if (strip.index == lane.first_row || (area.top() >= plot_.top() && area.top() < plot_.top() + rowHeight_)) {
        write(painter, box, Qt::AlignLeft, toQt(lane.name), colour(Tone::muted));
    }
}

void Scene::paintRow(QPainter& painter, const Strip& strip) {
    const QRect area = areaOf(strip);
    const int width = area.width();
    const double pixelsPerNs = width / length;
    const bool onDevice = timeline_->lanes()[timeline_->rows()[strip.index].lane].track != Track::host;
    const std::int64_t halfGrain = grain() / 2;
    const int narrow = scaled(14);
    const int nameless = scaled(leastNamed);
    const auto column = [&](std::int64_t time) {
        return static_cast<int>(std::clamp((static_cast<double>(time) - start) * pixelsPerNs, -8.0, width + 8.0));
    };
    const std::span<QRgb> pixels = pixelsOf(line_, 0);
    std::fill(pixels.begin(), pixels.end(), 0);
    int lowest = width;
    int highest = 0;
    timeline_->fold(strip.index, shown(), grain(), matches.get(), pieces_);
    for (const Timeline::Piece& piece : pieces_) {
        const int left = column(piece.time.start);
        const int right = column(piece.time.end);
        if (onDevice && piece.count == 1 && unfolded_.size() <= mostArrows &&
            timeline_->events()[piece.first].cause != no_event) {
            unfolded_.push_back(piece.first);
        }
        // A device's work that is too short to hold its name has it alongside, where there is room.
        if (onDevice && piece.count == 1 && piece.matches && right - left < nameless) {
            const int next = &piece == &pieces_.back() ? width : column((&piece + 1)->time.start);
            if (const int room = next - right - 10; room > nameless) {
                write(painter, {area.left() + right + 5, area.top(), std::min(room, 5 * nameless), area.height()},
                      Qt::AlignLeft, shortName(timeline_->kinds()[piece.kind]), colour(Tone::muted));
            }
        }
        if (right - left >= narrow) {
            paintBox(painter, {area.left() + left, area.top(), right - left - 1, area.height()}, piece);
            continue;
        }
        // Folded events are fainter where they leave more of their pixel idle.
        const double busy = piece.count == 1 ? 1 : std::min(static_cast<double>(piece.busy) * pixelsPerNs, 1.0);
        const QRgb ink = faded(fill(piece.kind), piece.matches ? 150 + static_cast<int>(105 * busy) : dimmed);
        const int first = std::max(left, 0);
        // A box gives up a pixel to stand apart from the next. A line keeps all that it mostly covers, or a busy lane
        // would seem to have pauses.
        const int end = right - left > 3 ? right - 1 : column(piece.time.end + halfGrain);
        const int last = std::min(std::max(end, left + 1), width);
        for (int x = first; x < last; ++x) {
            pixels[x] = qAlpha(ink) > qAlpha(pixels[x]) ? ink : pixels[x];
        }
        lowest = std::min(lowest, first);
        highest = std::max(highest, last);
    }
    if (lowest < highest) {
        painter.drawImage(QRect(area.left() + lowest, area.top(), highest - lowest, area.height()), line_,
                          QRect(lowest, 0, highest - lowest, 1));
    }
}

void Scene::paintBox(QPainter& painter, const QRect& box, const Timeline::Piece& piece) {
    const QColor ink = piece.matches ? QColor(fill(piece.kind))
                                     : blend(colour(Tone::panel), fill(piece.kind), static_cast<float>(dimmed) / 255);
    // Without its corner pixels it looks rounded, at a fraction of the cost.
    painter.fillRect(box.adjusted(0, 1, 0, -1), ink);
    painter.fillRect(box.left() + 1, box.top(), box.width() - 2, 1, ink);
    painter.fillRect(box.left() + 1, box.bottom(), box.width() - 2, 1, ink);
    const QRect room = box.intersected(plot_.adjusted(0, -rowHeight_, 0, rowHeight_)).adjusted(5, 0, -3, 0);
    if (box.width() + 1 < scaled(leastNamed) || room.width() < scaled(24)) {
        return;
    }
    const QFontMetrics metrics = painter.fontMetrics();
    Label& label = labels_[piece.kind];
    if (label.text.isEmpty()) {
        label.text = shortName(timeline_->kinds()[piece.kind]);
        label.width = metrics.horizontalAdvance(label.text);
    }
    const QColor text = translucent(colourIn(qGray(ink.rgb()) < 118, Tone::text), piece.matches ? 1.0F : 0.35F);
    const QPoint origin(room.left(), box.top() + (box.height() + metrics.capHeight() + 1) / 2);
    painter.setPen(text);
    painter.drawText(origin, label.width <= room.width()
                                 ? label.text
                                 : metrics.elidedText(label.text.left(room.width() / 2), Qt::ElideRight, room.width()));
    if (room.width() > label.width + scaled(62)) {
        painter.setPen(translucent(text, text.alphaF() * 0.68F));
        painter.drawText(origin + QPoint(label.width + scaled(8), 0), durationText(static_cast<double>(piece.busy)));
    }
}

void Scene::paintCounter(QPainter& painter, const Strip& strip) {
    const Timeline::Counter& counter = timeline_->counters()[strip.index];
    const QRect area = areaOf(strip);
    const QColor ink = colourOf(timeline_->groups()[counter.group]);
    const QColor wash = blend(colour(Tone::panel), ink, 0.2F);
    const double span = counter.high > counter.low ? counter.high - counter.low : 1;
    const auto level = [&](double value) {
        return area.bottom() - static_cast<int>((value - counter.low) / span * (area.height() - 2));
    };
    const auto column = [&](std::int64_t time) {
        return std::clamp(static_cast<int>(xOf(time)), area.left() - 1, area.right() + 1);
    };
    // Neighbouring columns of one height are drawn together.
    int from = 0;
    int to = 0;
    int height = area.bottom();
    const auto extend = [&](int left, int right, int y) {
        if (y != height || left > to) {
            painter.fillRect(from, height + 1, to - from, area.bottom() - height, wash);
            painter.fillRect(from, height, to - from, 1, ink);
            from = left;
        }
        to = right;
        height = y;
    };
    timeline_->fold_counter(strip.index, shown(), grain(), steps_);
    double peak = counter.low;
    for (std::size_t index = 0; index < steps_.size(); ++index) {
        const int left = column(steps_[index].time);
        const int right = column(index + 1 < steps_.size() ? steps_[index + 1].time : timeline_->whole().end);
        extend(left, left + 1, level(steps_[index].peak));
        if (right > left + 1) {
            extend(left + 1, right, level(steps_[index].value));
        }
        peak = std::max(peak, steps_[index].peak);
    }
    extend(0, 0, -1);
    if (!steps_.empty()) {
        const std::string text =
            counter.bytes ? format_bytes(static_cast<std::uint64_t>(std::clamp(peak, 0.0, 1e19))) : format_number(peak);
        write(painter, area.adjusted(0, 2, -scaled(6), 0), Qt::AlignRight, Tr::tr("peak %1").arg(toQt(text)),
              translucent(colour(Tone::text), 0.75F));
    }
}

void Scene::paintArrows(QPainter& painter) {
    arrows_ = 0;
    const auto link = [&](EventId effect, const QColor& ink, double width) {
        const EventId cause = timeline_->events()[effect].cause;
        const QRectF from = cause == no_event ? QRectF() : boxOf(cause);
        const QRectF to = boxOf(effect);
        if (!from.isEmpty() && !to.isEmpty() && std::max(from.left(), to.left()) >= plot_.left()) {
            drawArrow(painter, from, to, ink, width);
            ++arrows_;
        }
    };
    if (unfolded_.size() <= mostArrows && !matches) {
        for (const EventId effect : unfolded_) {
            if (unfolded_.size() <= fewArrows || boxOf(effect).width() >= 3) {
                link(effect, translucent(colour(Tone::text), selected == no_event ? 0.5F : 0.25F), 1);
            }
        }
    }
    for (const EventId event : {pointed == selected ? no_event : pointed, selected}) {
        if (event != no_event) {
            link(event, colour(Tone::text), 1.5);
            const std::span<const EventId> effects = timeline_->effects(event);
            for (const EventId effect : effects.first(std::min(effects.size(), mostArrows))) {
                link(effect, colour(Tone::text), 1.5);
            }
        }
    }
}

void Scene::paintMarks(QPainter& painter) const {
    painter.setBrush(Qt::NoBrush);
    for (const EventId event : {pointed, selected}) {
        if (const QRectF box = event == no_event ? QRectF() : boxOf(event); !box.isEmpty()) {
            painter.setPen(QPen(colour(Tone::text), event == selected ? 2 : 1));
            painter.drawRoundedRect(box.adjusted(0, 0, box.width() > 2 ? -1 : 0, 0), 2, 2);
        }
    }
    // A whisker shows how long the selected work waited in its queue.
    if (selected != no_event && timeline_->queuing(selected).queued != Timeline::Queuing::unknown) {
        const QRectF box = boxOf(selected);
        const QPointF queued(xOf(timeline_->queuing(selected).queued), box.bottom() - 3);
        if (!box.isEmpty() && queued.x() < box.left() - 3) {
            painter.setPen(QPen(colour(Tone::text), 1));
            painter.drawLine(queued, {box.left(), queued.y()});
            painter.drawLine(queued - QPointF(0, 3), queued + QPointF(0, 3));
        }
    }
}

QRect Scene::rangeTag() const {
    const int left = range ? std::max(static_cast<int>(xOf(range->start)), plot_.left()) : 1;
    const int right = range ? std::min(static_cast<int>(xOf(range->end)), plot_.right()) : 0;
    const int width = scaled(64);
    return left > right ? QRect()
                        : QRect(std::max(std::min((left + right - width) / 2, plot_.right() - width), plot_.left()),
                                plot_.top() - scaled(19), width, scaled(17));
}

void Scene::paintRange(QPainter& painter) const {
    if (!range) {
        return;
    }
    const int left = static_cast<int>(xOf(range->start));
    const int right = static_cast<int>(xOf(range->end));
    const int top = plot_.top() - scaled(20);
    // What lies outside fades, so that the events inside keep their colours.
    const QColor veil = translucent(colour(Tone::panel), 0.5F);
    painter.fillRect(plot_.left(), plot_.top(), std::max(left - plot_.left(), 0), plot_.height(), veil);
    painter.fillRect(right, plot_.top(), std::max(plot_.right() + 1 - right, 0), plot_.height(), veil);
    painter.fillRect(left, top, right - left, scaled(20), translucent(colour(Tone::accent), 0.18F));
    for (const int x : {left, right}) {
        painter.fillRect(x, top, 1, plot_.bottom() - top + 1, colour(Tone::accent));
    }
    if (const QRect tag = rangeTag(); !tag.isEmpty()) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour(Tone::accent));
        painter.drawRoundedRect(tag, 4, 4);
        write(painter, tag, Qt::AlignHCenter, durationText(static_cast<double>(range->length())),
              colour(Tone::onAccent));
    }
}

} // namespace lathe::ui
