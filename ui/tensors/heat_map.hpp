// Draws a study's plane with its title and colour bar, and lets the user zoom and pan it. Pixels are made on a lane;
// until they arrive, the last ones are moved and stretched.
#pragma once

#include "../state/lane.hpp"
#include "raster.hpp"

#include <QWidget>

namespace lathe::ui {

/// What part of a plane shows. It does not depend on a widget's size, so maps of any size can share one.
struct Viewpoint {
    QPointF centre{0.5, 0.5}; ///< As a share of the plane's width and height.
    double zoom = 1;          ///< 1 fits the whole plane.
};

class HeatMap : public QWidget {
    Q_OBJECT
public:
    explicit HeatMap(Aspect aspect);
    ~HeatMap() override;

    void setStudy(const Study& study, bool fits = false);
    void setViewpoint(const Viewpoint& viewpoint);
    /// Outlines the element at this offset in the tensor.
    void setPointed(std::optional<std::size_t> offset);
    void zoomBy(double factor);

    /// The zoom at which cells are at least this many pixels each way, or 1 if they are larger anyway.
    [[nodiscard]] double zoomForCells(int pixels) const;
    /// Where an element of the tensor is drawn. Null for one of another slice.
    [[nodiscard]] QRectF rectOf(std::size_t offset) const;
    /// Written over the middle.
    [[nodiscard]] QString caption() const;
    /// The latest pixels.
    [[nodiscard]] const Raster& raster() const { return raster_; }
    /// Whether they are the final ones for what it shows now, or it is hidden.
    [[nodiscard]] bool idle() const;

signals:
    void viewpointMoved(const lathe::ui::Viewpoint& viewpoint);
    void pointed(std::optional<std::size_t> offset);
    void clicked();
    /// After each paint that had pixels to show.
    void painted();

protected:
    void paintEvent(QPaintEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    [[nodiscard]] bool drawable() const;
    [[nodiscard]] QRect canvas() const;
    /// Where the whole plane lies, inside the canvas or beyond it.
    [[nodiscard]] QRectF extent(const Viewpoint& viewpoint) const;
    /// The part of the canvas that the plane covers.
    [[nodiscard]] QRect area() const;
    /// From cells to the widget's pixels.
    [[nodiscard]] QTransform placing() const;
    [[nodiscard]] RasterRequest wanted() const;
    [[nodiscard]] std::optional<std::size_t> offsetAt(QPointF point) const;
    void moveTo(double zoom, QPointF share, QPointF point);
    void refresh();
    void paintPlane(QPainter& painter) const;

    Aspect aspect_;
    Study study_;
    Viewpoint viewpoint_;
    std::optional<std::size_t> pointed_;
    Raster raster_;
    Raster overview_;      ///< Of the whole plane. It fills what a pan uncovers.
    bool outdated_ = true; ///< Whether the study or the theme has changed since the last pixels were asked for.
    bool drawing_ = false;
    QPointF grabbed_; ///< The share of the plane that a drag holds.
    QPointF pressedAt_;
    Lane lane_;
};

} // namespace lathe::ui
