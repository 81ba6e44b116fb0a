// Under the timeline: the selected event's details or the totals of a range, and three charts of that range.
#pragma once

#include "../state/lane.hpp"
#include "../state/record.hpp"
#include "summaries.hpp"

#include <QFrame>

class QLabel;
class QPushButton;
class QStackedWidget;
class QTreeView;

namespace lathe::ui {

class ChartView;
class TimelineView;

class SummaryPanel : public QFrame {
    Q_OBJECT
public:
    explicit SummaryPanel(TimelineView& view);

    /// Call it when the view has a new timeline. `record` is null for a file.
    void reset(SharedRecord record);

    /// Null while they are being added up for a new timeline.
    [[nodiscard]] const std::shared_ptr<const Totals>& totals() const { return totals_; }
    [[nodiscard]] bool idle() const { return lane_.idle(); }

signals:
    void runWanted();

private:
    QWidget* makeDetails();
    void addUp();
    void distribute();
    void showTotals();
    void showSelection();
    void showDistribution();
    void revealLongest(std::size_t total);

    TimelineView& view_;
    SharedRecord record_;
    std::shared_ptr<const Totals> totals_;
    std::shared_ptr<const Histogram> distribution_;
    std::string distributionDevice_;
    std::vector<EventId> links_;
    QLabel* heading_;
    QLabel* subject_;
    QPushButton* showRun_;
    QStackedWidget* tables_;
    TableModel* totalModel_;
    QTreeView* totalTable_ = nullptr;
    TableModel* factModel_;
    QLabel* kernelsTitle_;
    QLabel* distributionTitle_;
    ChartView* kernels_;
    ChartView* balance_;
    ChartView* durations_;
    Lane lane_;
};

} // namespace lathe::ui
