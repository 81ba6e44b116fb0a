// Shows a chart. Its items answer the pointer with a tool tip, and can be selected and opened.
#pragma once

#include "chart.hpp"

#include <QWidget>

#include <functional>
#include <memory>

namespace lathe::ui {

class ChartView : public QWidget {
    Q_OBJECT
public:
    /// `describe` gives an item's tool tip.
    explicit ChartView(std::function<QString(std::size_t)> describe = {});

    /// With no chart, it shows `whenEmpty`.
    void setChart(std::shared_ptr<const Chart> chart, const QString& whenEmpty = {});
    void setSelected(const ChartItem& item);

    [[nodiscard]] const std::shared_ptr<const Chart>& chart() const { return chart_; }
    /// As last painted, in pixels at a scale of 100%.
    [[nodiscard]] const std::vector<Spot>& spots() const { return spots_; }

signals:
    void selected(std::size_t item);
    void opened(std::size_t item);

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void redraw();
    [[nodiscard]] ChartItem itemAt(QPointF position) const;

    std::function<QString(std::size_t)> describe_;
    std::shared_ptr<const Chart> chart_;
    QString whenEmpty_;
    QPixmap picture_; ///< Kept, so that following the pointer draws only the highlight.
    std::vector<Spot> spots_;
    ChartItem selected_;
    ChartItem pointed_;
};

} // namespace lathe::ui
