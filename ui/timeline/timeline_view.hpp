// Shows a Scene, and moves it with the pointer and the keys.
#pragma once

#include "scene.hpp"

#include <QAbstractScrollArea>

namespace lathe::ui {

class TimelineView : public QAbstractScrollArea {
    Q_OBJECT
public:
    TimelineView();

    /// Shows the whole of it, with nothing selected.
    void setTimeline(std::shared_ptr<const Timeline> timeline);
    /// Null dims nothing.
    void setMatches(std::shared_ptr<const Timeline::Matches> matches);
    /// Brings it into sight, zooming in if it is too short to see.
    void reveal(EventId event);
    void setRange(const std::optional<TimeRange>& range);
    /// With a little room on each side.
    void zoomTo(TimeRange range);
    /// To the selected event, or else the range, or else the whole.
    void fit();

    [[nodiscard]] const Scene& scene() const { return scene_; }

signals:
    void selectionChanged();
    void rangeChanged();

protected:
    bool viewportEvent(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    enum class Drag : std::uint8_t { none, pan, range, overview };

    void layOut();
    void look(double start, double length);
    void zoom(double factor, double x);
    void select(EventId event);
    void click(QPointF point);
    void drag(QPointF point);
    void step(int key);
    [[nodiscard]] QString describe(QPointF point) const;

    Scene scene_;
    Drag drag_ = Drag::none;
    bool moved_ = false;
    QPointF pressed_;
    double pressedTime_ = 0;
    int pressedScroll_ = 0;
    std::optional<double> pointerX_;
};

} // namespace lathe::ui
