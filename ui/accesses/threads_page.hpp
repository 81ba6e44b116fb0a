// What a block, a warp or a thread reads and writes between barriers, and who else touches an element.
#pragma once

#include "footprint_chart.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QSlider;
class QTreeView;

namespace lathe {
struct Moment;
}

namespace lathe::ui {

class ChartView;
class Inspections;
class TableModel;

class ThreadsPage : public QWidget {
    Q_OBJECT
public:
    explicit ThreadsPage(Inspections& inspections);

    /// Shows that thread, at that time.
    void showMoment(const Moment& moment);

signals:
    void placeChosen(const lathe::Place& place);
    /// Empty once what was typed makes sense again.
    void complained(const QString& cause);

private:
    void onTraced();
    void redraw();
    /// Throws an input Error for threads that the block lacks.
    [[nodiscard]] TraceSelection selection() const;
    [[nodiscard]] QString phaseText() const;
    [[nodiscard]] QString describe(std::size_t item) const;
    void watchTyped();
    void showHistory();

    Inspections& inspections_;
    QComboBox* scope_;
    QLineEdit* number_;
    QSlider* phase_; ///< 0 for all phases, and then each in turn.
    QLabel* phaseText_;
    ChartView* view_;
    QLineEdit* element_;
    QLabel* historyText_;
    TableModel* historyModel_;
    QTreeView* history_;
    std::shared_ptr<const FootprintChart> chart_;
    int wantedPhase_ = 0;
};

} // namespace lathe::ui
