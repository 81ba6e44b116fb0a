// A benchmark's cases as a table and as charts of throughput, beside another result if one is chosen.
#pragma once

#include "../charts/figure.hpp"

#include <QWidget>

class QComboBox;
class QLabel;
class QPushButton;
class QStackedWidget;
class QTreeView;

namespace lathe::ui {

class Benchmarks;
class ChartView;
class TableModel;
class Workspace;

class BenchmarkTab : public QWidget {
public:
    explicit BenchmarkTab(Workspace& workspace);

    [[nodiscard]] Benchmarks& benchmarks() const { return *benchmarks_; }

    /// Shown beside a result that is no longer being measured.
    [[nodiscard]] QPushButton& reportButton() const { return *report_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void listResults();
    void listCases();
    void showFigure();
    void showNote();
    [[nodiscard]] QString describe(std::size_t item) const;

    Benchmarks* benchmarks_;
    QComboBox* results_;
    QComboBox* baselines_;
    QComboBox* figurePicker_;
    QPushButton* resume_;
    QPushButton* report_;
    QStackedWidget* pages_;
    ChartView* chart_;
    TableModel* model_;
    QTreeView* table_;
    QLabel* note_;
    QString summary_;
    std::vector<ChartFigure> figures_;
};

} // namespace lathe::ui
