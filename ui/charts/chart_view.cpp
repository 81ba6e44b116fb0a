#include "chart_view.hpp"

#include "../look/controls.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QToolTip>

#include <cmath>

namespace lathe::ui {
namespace {

double zoom() {
    return Theme::instance().percent() / 100.0;
}

double distance(const Spot& spot, QPointF from) {
    double least = spot.area.contains(from) ? 0 : INFINITY;
    for (qsizetype index = 0; index < spot.points.size(); ++index) {
        const QPointF start = spot.points[index];
        const QPointF along = spot.points[std::min(index + 1, spot.points.size() - 1)] - start;
        const double share =
            QPointF::dotProduct(from - start, along) / std::max(QPointF::dotProduct(along, along), 1e-9);
        least = std::min(least, QLineF(from, start + along * std::clamp(share, 0.0, 1.0)).length());
    }
    return least;
}

void highlight(QPainter& painter, const Spot& spot, const QColor& ink) {
    painter.setPen(QPen(ink, 1.8));
    if (spot.points.empty()) {
        painter.drawRoundedRect(spot.area, 3, 3);
    } else if (spot.points.size() == 1) {
        painter.drawEllipse(spot.points.front(), 5, 5);
    } else {
        painter.drawPolyline(spot.points);
    }
}

} // namespace

ChartView::ChartView(std::function<QString(std::size_t)> describe) : describe_(std::move(describe)) {
    setMouseTracking(true);
    setMinimumSize(140, 90);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(&Theme::instance(), &Theme::changed, this, [this] { setChart(chart_, whenEmpty_); });
}

void ChartView::setChart(std::shared_ptr<const Chart> chart, const QString& whenEmpty) {
    chart_ = std::move(chart);
    whenEmpty_ = whenEmpty;
    picture_ = {};
    spots_.clear();
    update();
}

void ChartView::setSelected(const ChartItem& item) {
    selected_ = item;
    update();
}

void ChartView::redraw() {
    picture_ = QPixmap(size() * devicePixelRatioF());
    picture_.setDevicePixelRatio(devicePixelRatioF());
    picture_.fill(colour(Tone::panel));
    QPainter painter(&picture_);
    if (!chart_) {
        painter.setFont(textFont(12));
        painter.setPen(colour(Tone::muted));
        painter.drawText(rect().adjusted(20, 0, -20, -10), Qt::AlignCenter | Qt::TextWordWrap, whenEmpty_);
        return;
    }
    painter.scale(zoom(), zoom());
    Canvas canvas(painter, Theme::instance().dark());
    chart_->draw(canvas, QRectF({}, QSizeF(size()) / zoom()).adjusted(6, 2, -6, -2));
    spots_ = canvas.spots();
}

void ChartView::paintEvent(QPaintEvent* /*event*/) {
    if (picture_.size() != size() * devicePixelRatioF()) {
        redraw();
    }
    QPainter painter(this);
    painter.drawPixmap(0, 0, picture_);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.scale(zoom(), zoom());
    for (const Spot& spot : spots_) {
        if (spot.item == selected_ || spot.item == pointed_) {
            highlight(painter, spot, colour(spot.item == selected_ ? Tone::warning : Tone::text));
        }
    }
}

ChartItem ChartView::itemAt(QPointF position) const {
    ChartItem found;
    double least = 7;
    // Of spots that coincide, the one drawn last is on top.
    for (const Spot& spot : spots_) {
        if (const double away = distance(spot, position / zoom()); away <= least) {
            least = away;
            found = spot.item;
        }
    }
    return found;
}

void ChartView::mouseMoveEvent(QMouseEvent* event) {
    if (const ChartItem item = itemAt(event->position()); std::exchange(pointed_, item) != item) {
        QToolTip::showText(event->globalPosition().toPoint(), item && describe_ ? plainToolTip(describe_(*item)) : "",
                           this);
        setCursor(item ? Qt::PointingHandCursor : Qt::ArrowCursor);
        update();
    }
}

void ChartView::mousePressEvent(QMouseEvent* event) {
    if (const ChartItem item = itemAt(event->position()); item && event->button() == Qt::LeftButton) {
        emit selected(*item);
    }
}

void ChartView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const ChartItem item = itemAt(event->position())) {
        emit opened(*item);
    }
}

void ChartView::leaveEvent(QEvent* /*event*/) {
    pointed_.reset();
    update();
}

} // namespace lathe::ui
