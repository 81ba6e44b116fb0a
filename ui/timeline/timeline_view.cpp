#include "timeline_view.hpp"

#include "../look/controls.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"
#include "event_style.hpp"

#include <lathe/base/units.hpp>

#include <QKeyEvent>
#include <QPainter>
#include <QScrollBar>
#include <QToolTip>

#include <cmath>

namespace lathe::ui {
namespace {

using Holds = Scene::Strip::Holds;

/// The longest of a piece's events, or of its first thousand.
EventId longestOf(const Timeline& timeline, const Timeline::Piece& piece) {
    const auto events = timeline.events().subspan(piece.first, std::min(piece.count, 1000U));
    return timeline.id_of(*std::max_element(
        events.begin(), events.end(), [](const auto& a, const auto& b) { return a.time.length() < b.time.length(); }));
}

} // namespace

TimelineView::TimelineView() {
    setFrameShape(NoFrame);
    setAccessibleName(Tr::tr("Timeline"));
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumHeight(140);
    viewport()->setMouseTracking(true);
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    connect(&Theme::instance(), &Theme::changed, this, &TimelineView::layOut);
    setTimeline(nullptr);
}

void TimelineView::setTimeline(std::shared_ptr<const Timeline> timeline) {
    scene_ = Scene(timeline ? std::move(timeline) : std::make_shared<const Timeline>());
    drag_ = Drag::none;
    verticalScrollBar()->setValue(0);
    layOut();
    fit();
}

void TimelineView::setMatches(std::shared_ptr<const Timeline::Matches> matches) {
    scene_.matches = std::move(matches);
    viewport()->update();
}

void TimelineView::layOut() {
    scene_.layOut(viewport()->size());
    verticalScrollBar()->setRange(0, std::max(scene_.contentHeight() - scene_.plot().height(), 0));
    verticalScrollBar()->setPageStep(scene_.plot().height());
    verticalScrollBar()->setSingleStep(scaled(20));
    viewport()->update();
}

void TimelineView::look(double start, double length) {
    const double whole = std::max(static_cast<double>(scene_.timeline()->whole().end), 20.0);
    // A double tells apart about a thousand places across the shortest stretch.
    scene_.length = std::clamp(length, std::max(20.0, whole * 1e-12), whole);
    scene_.start = std::clamp(start, 0.0, whole - scene_.length);
    viewport()->update();
}

void TimelineView::zoom(double factor, double x) {
    const double share = std::clamp((x - scene_.plot().left()) / scene_.plot().width(), 0.0, 1.0);
    const double anchor = scene_.start + share * scene_.length;
    look(scene_.start, scene_.length * factor);
    look(anchor - share * scene_.length, scene_.length);
}

void TimelineView::zoomTo(TimeRange range) {
    const auto length = static_cast<double>(range.length());
    look(0, length > 0 ? length * 1.06 : std::min(scene_.length, 1000.0));
    look(static_cast<double>(range.start) + (length - scene_.length) / 2, scene_.length);
}

void TimelineView::fit() {
    const Timeline& timeline = *scene_.timeline();
    zoomTo(scene_.selected != no_event ? timeline.events()[scene_.selected].time
                                       : scene_.range.value_or(timeline.whole()));
}

void TimelineView::select(EventId event) {
    if (std::exchange(scene_.selected, event) != event) {
        viewport()->update();
        emit selectionChanged();
    }
}

void TimelineView::setRange(const std::optional<TimeRange>& range) {
    select(no_event);
    if (std::exchange(scene_.range, range) != range) {
        viewport()->update();
        emit rangeChanged();
    }
}

void TimelineView::reveal(EventId event) {
    const Timeline& timeline = *scene_.timeline();
    if (scene_.collapsed.erase(timeline.lanes()[timeline.rows()[timeline.row_of(event)].lane].group) > 0) {
        layOut();
    }
    const auto start = static_cast<double>(timeline.events()[event].time.start);
    const auto length = static_cast<double>(timeline.events()[event].time.length());
    const bool tiny = length > 0 && length * scene_.plot().width() < 4 * scene_.length;
    if (tiny || start + length < scene_.start || start > scene_.start + scene_.length) {
        const double wanted = tiny ? length * 25 : scene_.length;
        look(start - std::max((wanted - length) / 2, wanted / 20), wanted);
    }
    const QRect box = scene_.boxOf(event).toRect();
    verticalScrollBar()->setValue(scene_.scroll + std::min(box.top() - scaled(26) - scene_.plot().top(), 0) +
                                  std::max(box.bottom() + scaled(6) - scene_.plot().bottom(), 0));
    select(event);
}

QString TimelineView::describe(QPointF point) const {
    const Timeline& timeline = *scene_.timeline();
    const Scene::Strip* strip = scene_.stripAt(static_cast<int>(point.y()));
    if (strip != nullptr && strip->holds == Holds::counter) {
        const Timeline::Counter& counter = timeline.counters()[strip->index];
        const auto after = std::partition_point(counter.points.begin(), counter.points.end(), [&](const auto& one) {
            return static_cast<double>(one.time) <= scene_.timeAt(point.x());
        });
        if (after == counter.points.begin()) {
            return toQt(counter.name);
        }
        const double value = std::prev(after)->value;
        return toQt(counter.name) + "\n" +
               toQt(counter.bytes ? format_bytes(static_cast<std::uint64_t>(std::clamp(value, 0.0, 1e19)))
                                  : format_number(value));
    }
    if (strip != nullptr && strip->holds == Holds::row && point.x() < scene_.plot().left()) {
        return toQt(timeline.lanes()[timeline.rows()[strip->index].lane].name);
    }
    const std::optional<Timeline::Piece> piece = scene_.pieceAt(point);
    if (!piece) {
        return {};
    }
    const QString name = shortName(timeline.kinds()[piece->kind]).left(160);
    const QString time = durationText(static_cast<double>(piece->busy));
    if (piece->count > 1) {
        return Tr::plural("%1 event(s), such as %2\n%3 together", piece->count).arg(name, time);
    }
    const std::uint64_t bytes = timeline.events()[piece->first].bytes;
    return name + "\n" + time + (bytes > 0 ? "  ·  " + toQt(format_bytes(bytes)) : "");
}

bool TimelineView::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), plainToolTip(describe(help->pos())), viewport(),
                           QRect(help->pos() - QPoint(3, 3), QSize(7, 7)));
        return true;
    }
    if (event->type() == QEvent::Leave) {
        pointerX_.reset();
        scene_.pointed = no_event;
        viewport()->update();
    }
    return QAbstractScrollArea::viewportEvent(event);
}

void TimelineView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(viewport());
    scene_.paint(painter);
}

void TimelineView::resizeEvent(QResizeEvent* /*event*/) {
    layOut();
}

void TimelineView::scrollContentsBy(int /*dx*/, int /*dy*/) {
    scene_.scroll = verticalScrollBar()->value();
    viewport()->update();
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    const QPointF notches = QPointF(event->angleDelta()) / 120;
    if (event->position().x() < scene_.plot().left()) {
        QAbstractScrollArea::wheelEvent(event);
    } else if (event->modifiers().testFlag(Qt::ShiftModifier) || std::abs(notches.x()) > std::abs(notches.y())) {
        look(scene_.start - (notches.x() + notches.y()) * scene_.length / 10, scene_.length);
    } else {
        zoom(std::pow(0.75, notches.y()), event->position().x());
    }
}

/// To a neighbour in the row, or to the event above or below.
void TimelineView::step(int key) {
    const Timeline& timeline = *scene_.timeline();
    const EventId from = scene_.selected;
    const std::size_t index = timeline.row_of(from);
    const Timeline::Row& row = timeline.rows()[index];
    if (key == Qt::Key_Left || key == Qt::Key_Right) {
        reveal(key == Qt::Key_Left ? from - (from > row.first ? 1 : 0) : from + (from + 1 < row.last ? 1 : 0));
        return;
    }
    // Above the first row, the index wraps round to one that does not exist.
    const auto next = [key](std::size_t at) { return key == Qt::Key_Up ? at - 1 : at + 1; };
    for (std::size_t other = next(index); other < timeline.rows().size(); other = next(other)) {
        if (const auto beside = timeline.within(other, timeline.events()[from].time); !beside.empty()) {
            const bool onlyTouches = beside.size() > 1 && beside[0].time.end == timeline.events()[from].time.start;
            reveal(timeline.id_of(beside[onlyTouches ? 1 : 0]));
            return;
        }
    }
}

void TimelineView::keyPressEvent(QKeyEvent* event) {
    const int key = (event->modifiers() & (Qt::ControlModifier | Qt::AltModifier)) != 0 ? 0 : event->key();
    const bool arrow = key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Up || key == Qt::Key_Down;
    if (arrow && scene_.selected != no_event) {
        step(key);
    } else if (key == Qt::Key_W || key == Qt::Key_S) {
        zoom(key == Qt::Key_W ? 0.8 : 1.25, pointerX_.value_or(scene_.plot().center().x()));
    } else if (key == Qt::Key_A || key == Qt::Key_D || key == Qt::Key_Left || key == Qt::Key_Right) {
        look(scene_.start + scene_.length * (key == Qt::Key_A || key == Qt::Key_Left ? -0.08 : 0.08), scene_.length);
    } else if (key == Qt::Key_F) {
        fit();
    } else if (key == Qt::Key_M && scene_.selected != no_event) {
        setRange(scene_.timeline()->events()[scene_.selected].time);
    } else if (key == Qt::Key_Escape) {
        setRange(scene_.selected != no_event ? scene_.range : std::nullopt);
    } else {
        QAbstractScrollArea::keyPressEvent(event);
    }
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    if (event->button() == Qt::RightButton) {
        return;
    }
    pressed_ = event->position();
    pressedTime_ = scene_.timeAt(pressed_.x());
    pressedScroll_ = scene_.scroll;
    moved_ = false;
    const bool ranging = pressed_.y() < scene_.plot().top() || event->modifiers().testFlag(Qt::ShiftModifier);
    drag_ = pressed_.x() < scene_.plot().left()          ? Drag::pan
            : pressed_.y() <= scene_.overview().bottom() ? Drag::overview
            : ranging                                    ? Drag::range
                                                         : Drag::pan;
}

void TimelineView::drag(QPointF point) {
    const auto whole = static_cast<double>(scene_.timeline()->whole().end);
    if (drag_ == Drag::pan) {
        viewport()->setCursor(Qt::ClosedHandCursor);
        look(scene_.start + pressedTime_ - scene_.timeAt(point.x()), scene_.length);
        verticalScrollBar()->setValue(pressedScroll_ + static_cast<int>(pressed_.y() - point.y()));
    } else if (drag_ == Drag::range) {
        const std::int64_t from = std::llround(std::clamp(pressedTime_, 0.0, whole));
        const std::int64_t to = std::llround(std::clamp(scene_.timeAt(point.x()), 0.0, whole));
        setRange(TimeRange{std::min(from, to), std::max(from, to)});
    } else {
        const double share = (point.x() - scene_.overview().left()) / scene_.overview().width();
        look(share * whole - scene_.length / 2, scene_.length);
    }
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    const QPointF point = event->position();
    pointerX_ = point.x();
    if (drag_ != Drag::none) {
        moved_ = moved_ || (point - pressed_).manhattanLength() > 4;
        if (moved_) {
            drag(point);
        }
        return;
    }
    const std::optional<Timeline::Piece> piece = scene_.pieceAt(point);
    const EventId pointed = piece ? longestOf(*scene_.timeline(), *piece) : no_event;
    const bool onRuler = point.y() > scene_.overview().bottom() && point.y() < scene_.plot().top();
    viewport()->setCursor(onRuler ? Qt::IBeamCursor : Qt::ArrowCursor);
    if (std::exchange(scene_.pointed, pointed) != pointed) {
        viewport()->update();
    }
}

void TimelineView::click(QPointF point) {
    const Scene::Strip* strip = scene_.stripAt(static_cast<int>(point.y()));
    if (drag_ == Drag::overview) {
        drag(point);
    } else if (strip != nullptr && strip->holds == Holds::group) {
        if (scene_.collapsed.erase(strip->index) == 0) {
            scene_.collapsed.insert(strip->index);
        }
        layOut();
    } else if (const std::optional<Timeline::Piece> piece = scene_.pieceAt(point)) {
        select(longestOf(*scene_.timeline(), *piece));
    } else {
        setRange(scene_.selected != no_event ? scene_.range : std::nullopt);
    }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    if (drag_ != Drag::none && !moved_) {
        click(event->position());
    }
    drag_ = Drag::none;
    viewport()->unsetCursor();
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    const Scene::Strip* strip = scene_.stripAt(static_cast<int>(event->position().y()));
    if (const std::optional<Timeline::Piece> piece = scene_.pieceAt(event->position())) {
        zoomTo(piece->time);
    } else if (strip == nullptr || strip->holds != Holds::group) {
        zoomTo(scene_.timeline()->whole());
    }
}

} // namespace lathe::ui
