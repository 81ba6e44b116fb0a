#include "heat_map.hpp"

#include "../look/theme.hpp"
#include "../state/strings.hpp"
#include "map_trim.hpp"

#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace lathe::ui {
namespace {

constexpr int drawingTopic = 0;
constexpr int largestCell = 120;

QPointF shareOf(QPointF point, const QRectF& whole) {
    return {(point.x() - whole.left()) / whole.width(), (point.y() - whole.top()) / whole.height()};
}

QRectF cellAt(Place place) {
    return {real(place.column), real(place.row), 1, 1};
}

} // namespace

HeatMap::HeatMap(Aspect aspect) : aspect_(aspect) {
    setMouseTracking(true);
    setFocusPolicy(Qt::StrongFocus);
    setMinimumSize(90, 80);
    connect(&Theme::instance(), &Theme::changed, this, [this] { setStudy(study_); });
    connect(&lane_, &Lane::failed, this,
            [this](const QString& cause) { setStudy({.caption = Tr::tr("It cannot be drawn. %1").arg(cause)}); });
}

HeatMap::~HeatMap() {
    lane_.cancel(drawingTopic);
}

void HeatMap::setStudy(const Study& study, bool fits) {
    viewpoint_ = fits ? Viewpoint() : viewpoint_;
    // Pixels of the same layout stay until they are replaced, so that sliders and new runs do not flicker.
    if (!study.has(aspect_) || study.plane.down != study_.plane.down || study.plane.across != study_.plane.across) {
        lane_.cancel(drawingTopic);
        drawing_ = false;
        raster_ = {};
    }
    study_ = study;
    overview_ = {};
    outdated_ = true;
    setAccessibleName(study_.title(aspect_));
    refresh();
    update();
}

void HeatMap::setViewpoint(const Viewpoint& viewpoint) {
    viewpoint_ = viewpoint;
    refresh();
    update();
}

void HeatMap::setPointed(std::optional<std::size_t> offset) {
    if (std::exchange(pointed_, offset) != offset) {
        update();
    }
}

bool HeatMap::drawable() const {
    return study_.has(aspect_) && !canvas().isEmpty();
}

bool HeatMap::idle() const {
    return !drawing_ && (!isVisible() || !drawable() || (!outdated_ && raster_.request == wanted()));
}

QString HeatMap::caption() const {
    const Statistics& errors = study_.errors;
    if (aspect_ != errorAspect || !study_.has(aspect_)) {
        return study_.caption;
    }
    if (!errors.exact || (errors.marked > 0 && !study_.peaks[errorAspect])) {
        return real(study_.plane.rows()) * real(study_.plane.columns()) > 4e6 ? Tr::tr("Reading every element…") : "";
    }
    return errors.zeros == study_.evidence.spec.size() ? Tr::tr("Exact match") : "";
}

QRect HeatMap::canvas() const {
    return rect().adjusted(0, scaled(20), 0, -scaled(27));
}

QRectF HeatMap::extent(const Viewpoint& viewpoint) const {
    const QRectF room = canvas();
    const QSizeF size = QSizeF(study_.plane.aspect(), 1).scaled(room.size(), Qt::KeepAspectRatio) * viewpoint.zoom;
    const auto place = [](double start, double free, double length, double centre) {
        return std::round(length <= free
                              ? start + (free - length) / 2
                              : std::clamp(start + free / 2 - centre * length, start + free - length, start));
    };
    return {place(room.left(), room.width(), size.width(), viewpoint.centre.x()),
            place(room.top(), room.height(), size.height(), viewpoint.centre.y()),
            std::max(std::round(size.width()), 1.0), std::max(std::round(size.height()), 1.0)};
}

QRect HeatMap::area() const {
    return drawable() ? (extent(viewpoint_) & QRectF(canvas())).toRect() : canvas();
}

QTransform HeatMap::placing() const {
    const QRectF whole = extent(viewpoint_);
    return {whole.width() / real(study_.plane.columns()),
            0,
            0,
            whole.height() / real(study_.plane.rows()),
            whole.left(),
            whole.top()};
}

RasterRequest HeatMap::wanted() const {
    const QTransform to = placing();
    const QRectF shown = area();
    const int lines = static_cast<int>(study_.plane.channels);
    const bool bytes = size_of(study_.evidence.spec.type) == 1 && aspect_ != errorAspect;
    return {{(shown.left() - to.dx()) / to.m11(), (shown.top() - to.dy()) / to.m22(), shown.width() / to.m11(),
             shown.height() / to.m22()},
            area().size() * devicePixelRatioF(),
            to.m11() >= scaled(bytes ? 28 : 46) && to.m22() >= scaled(15 * lines) && caption().isEmpty()};
}

QRectF HeatMap::rectOf(std::size_t offset) const {
    const std::optional<Place> place = study_.plane.placeOf(offset);
    return place ? placing().mapRect(cellAt(*place)) : QRectF();
}

std::optional<std::size_t> HeatMap::offsetAt(QPointF point) const {
    if (!drawable() || !QRectF(area()).contains(point)) {
        return std::nullopt;
    }
    const QPointF share = shareOf(point, extent(viewpoint_));
    return study_.plane.offsetAt({static_cast<std::size_t>(share.y() * real(study_.plane.rows())),
                                  static_cast<std::size_t>(share.x() * real(study_.plane.columns()))});
}

void HeatMap::refresh() {
    // One picture is finished before the next is begun, or a long drag would show none.
    if (drawing_ || idle()) {
        return;
    }
    drawing_ = true;
    outdated_ = false;
    const int patience = raster_.image.isNull() ? 10 : 120;
    lane_.postLatest(drawingTopic, [this, patience, study = study_, request = wanted(),
                                    colours = ColourMap(study_.ramp(aspect_))](const std::stop_token& stop) {
        const auto show = [this](Raster raster, bool last) -> Lane::Reply {
            return [this, last, raster = std::move(raster)] {
                raster_ = raster;
                if (last && !outdated_ && viewpoint_.zoom == 1 && raster.request == wanted()) {
                    overview_ = raster;
                }
                drawing_ = !last;
                refresh();
                update();
            };
        };
        return show(rasterise(study, aspect_, colours, request,
                              {patience, [&](Raster sketch) { lane_.tell(show(std::move(sketch), false)); },
                               [&] { return !stop.stop_requested(); }}),
                    true);
    });
}

void HeatMap::paintEvent(QPaintEvent* /*event*/) {
    refresh();
    QPainter painter(this);
    const QRect shown = area();
    if (drawable()) {
        paintPlane(painter);
        paintTitle(painter, study_, aspect_, {shown.left(), shown.top() - scaled(20), shown.width(), scaled(17)},
                   wanted().region);
        paintColourBar(painter, study_, aspect_, {shown.left(), shown.bottom() + scaled(6), shown.width(), scaled(21)});
    } else {
        painter.setPen(QPen(colour(Tone::border), 1, Qt::DashLine));
        painter.drawRect(shown.adjusted(0, 0, -1, -1));
    }
    painter.setPen(colour(Tone::muted));
    painter.setFont(textFont(12));
    painter.drawText(shown.adjusted(8, 0, -8, 0), Qt::AlignCenter | Qt::TextWordWrap, caption());
    if (!raster_.image.isNull()) {
        emit painted();
    }
}

void HeatMap::paintPlane(QPainter& painter) const {
    const QTransform to = placing();
    const RasterRequest request = wanted();
    painter.save();
    painter.setClipRect(area());
    if (study_.plane.across.gap > 0) {
        // It shows between the tiles, which may be as dark as the window.
        painter.fillRect(area(), colour(Tone::border));
    }
    if (raster_.request == request) {
        painter.drawImage(area(), raster_.image);
    } else {
        for (const Raster* old : {&overview_, &raster_}) {
            const QRectF& had = old->request.region;
            if (const QRectF common = had & request.region; !old->image.isNull() && !common.isEmpty()) {
                const QTransform within =
                    QTransform::fromScale(old->image.width() / had.width(), old->image.height() / had.height());
                painter.drawImage(to.mapRect(common), old->image, within.mapRect(common.translated(-had.topLeft())));
            }
        }
    }
    if (study_.style.showsGroups) {
        paintGroupGrid(painter, study_, to, request.region);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(codeFont(to.m11() >= scaled(76) ? 12 : to.m11() >= scaled(58) || to.m11() < scaled(46) ? 10 : 9));
    for (std::size_t index = 0; request.numbered && index < raster_.numbers.size(); ++index) {
        const Raster::Number& number = raster_.numbers[index];
        painter.setPen(number.onLight ? Qt::black : Qt::white);
        painter.drawText(to.mapRect(cellAt(number.place)), Qt::AlignCenter, number.text);
    }
    const bool tiny = std::min(to.m11(), to.m22()) < 5;
    if (const auto& peaks = study_.peaks.at(aspect_); peaks && tiny) {
        // A ring near the edge is drawn whole.
        painter.setClipRect(area().adjusted(-10, -10, 10, 10));
        for (const Place place : peaks->rarities()) {
            const QPointF centre = to.map(cellAt(place).center());
            for (const QPen& pen : {QPen(colour(Tone::panel), 4), QPen(colour(Tone::bad), 2)}) {
                painter.setPen(QRectF(area()).contains(centre) ? pen : QPen(Qt::NoPen));
                painter.drawEllipse(centre, 7, 7);
            }
        }
        painter.setClipRect(area());
    }
    if (const QRectF cell = pointed_ ? rectOf(*pointed_) : QRectF(); !cell.isNull()) {
        const double margin = tiny ? 3 : 0;
        for (const QPen& pen : {QPen(Qt::black, 3), QPen(Qt::white, 1.5)}) {
            painter.setPen(pen);
            painter.drawRect(cell.adjusted(-margin, -margin, margin, margin));
        }
    }
    painter.restore();
}

double HeatMap::zoomForCells(int pixels) const {
    const QRectF fitted = extent({});
    return std::max({1.0, pixels * real(study_.plane.columns()) / fitted.width(),
                     pixels * real(study_.plane.rows()) / fitted.height()});
}

void HeatMap::moveTo(double zoom, QPointF share, QPointF point) {
    Viewpoint moved{.zoom = std::clamp(zoom, 1.0, zoomForCells(scaled(largestCell)))};
    const QSizeF size = extent(moved).size();
    const QPointF middle = QRectF(canvas()).center();
    moved.centre = share + QPointF((middle.x() - point.x()) / size.width(), (middle.y() - point.y()) / size.height());
    // Taken back from where the plane ends up, so that dragging past an edge leaves no slack.
    moved.centre = shareOf(middle, extent(moved));
    emit viewpointMoved(moved);
}

void HeatMap::zoomBy(double factor) {
    if (drawable()) {
        const QPointF middle = QRectF(canvas()).center();
        moveTo(viewpoint_.zoom * factor, shareOf(middle, extent(viewpoint_)), middle);
    }
}

void HeatMap::wheelEvent(QWheelEvent* event) {
    if (drawable()) {
        moveTo(viewpoint_.zoom * std::pow(1.5, event->angleDelta().y() / 120.0),
               shareOf(event->position(), extent(viewpoint_)), event->position());
        emit pointed(offsetAt(event->position()));
    }
}

void HeatMap::mousePressEvent(QMouseEvent* event) {
    pressedAt_ = event->position();
    grabbed_ = drawable() ? shareOf(pressedAt_, extent(viewpoint_)) : QPointF();
}

void HeatMap::mouseMoveEvent(QMouseEvent* event) {
    if (event->buttons().testFlag(Qt::LeftButton) && drawable()) {
        moveTo(viewpoint_.zoom, grabbed_, event->position());
    }
    emit pointed(offsetAt(event->position()));
}

void HeatMap::mouseReleaseEvent(QMouseEvent* event) {
    if (event->button() == Qt::LeftButton && (event->position() - pressedAt_).manhattanLength() < 4) {
        emit clicked();
    }
}

void HeatMap::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    emit viewpointMoved({});
}

void HeatMap::keyPressEvent(QKeyEvent* event) {
    const int key = event->key();
    const QPointF step(key == Qt::Key_Left    ? 1
                       : key == Qt::Key_Right ? -1
                                              : 0,
                       key == Qt::Key_Up     ? 1
                       : key == Qt::Key_Down ? -1
                                             : 0);
    if (key == Qt::Key_Plus || key == Qt::Key_Equal || key == Qt::Key_Minus) {
        zoomBy(key == Qt::Key_Minus ? 0.5 : 2);
    } else if (!step.isNull() && drawable()) {
        const QPointF middle = QRectF(canvas()).center();
        moveTo(viewpoint_.zoom, shareOf(middle, extent(viewpoint_)), middle + step * canvas().height() / 5);
    } else {
        QWidget::keyPressEvent(event);
    }
}

void HeatMap::leaveEvent(QEvent* /*event*/) {
    emit pointed(std::nullopt);
}

} // namespace lathe::ui
