// Shows a study as a line along one axis, which zooms and pans, or as a histogram of the whole tensor.
#pragma once

#include "../charts/chart_view.hpp"
#include "../state/lane.hpp"
#include "study.hpp"

namespace lathe::ui {

class Plot : public ChartView {
    Q_OBJECT
public:
    Plot();
    ~Plot() override;

    /// `view` is a line or a histogram. Anything else empties it.
    void present(const Study& study, Aspect aspect, View view);
    /// Shows this many elements of the line, about the one at `middle`.
    void frame(double middle, double count);
    /// A factor of 0 shows the whole line.
    void zoomBy(double factor) { frame(first_ + count_ / 2, count_ / factor); }

    [[nodiscard]] bool idle() const { return lane_.idle(); }

signals:
    /// The element of a line that is under the pointer, while each has a place of its own.
    void pointed(std::optional<std::size_t> offset);

protected:
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void refresh();
    [[nodiscard]] QString describe(std::size_t item) const;
    /// Of the line's width, at a place in the widget.
    [[nodiscard]] double shareAt(QPointF point) const;

    Study study_;
    Aspect aspect_ = outputAspect;
    View view_ = View::map;
    double first_ = 0;
    double count_ = 0;
    double grabbed_ = 0; ///< The index that a drag holds.
    Lane lane_;
};

} // namespace lathe::ui
