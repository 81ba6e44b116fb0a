// The Tune mode: the space on the left; the best configuration, the charts and the table of results on the right.
#pragma once

#include "../charts/chart.hpp"

#include <QFrame>

class QComboBox;
class QLabel;
class QPushButton;
class QTreeView;

namespace lathe::ui {

class ChartView;
class Headline;
class ResultsModel;
class Tuning;
class Workspace;

class TunePage : public QFrame {
    Q_OBJECT
public:
    TunePage(Workspace& workspace, Tuning& tuning);

    [[nodiscard]] Headline& headline() const { return *headline_; }

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    [[nodiscard]] ChartView* makeView(const QString& name);
    [[nodiscard]] QWidget* makeCard(ChartView* view, QLabel* title, const QString& tip,
                                    const QWidgetList& controls = {});
    [[nodiscard]] QWidget* makeCharts();
    [[nodiscard]] QWidget* makeResults();
    void refresh();
    void listAxes();
    void showLandscape();
    void select(const ChartItem& row);
    void askToSave(const ChartView& view, const QString& title);

    Workspace& workspace_;
    Tuning& tuning_;
    Headline* headline_;
    ChartView* progress_;
    ChartView* landscape_;
    ChartView* importance_;
    ChartView* configurations_;
    ChartView* leaders_;
    QLabel* leadersTitle_;
    QComboBox* across_;
    QComboBox* up_;
    ResultsModel* model_;
    QTreeView* table_;
    QLabel* selection_;
    QPushButton* open_;
    QPushButton* apply_;
    bool axesChosen_ = false; ///< Until the user chooses, the heat map shows the two parameters that matter most.
    ChartItem selected_;
    std::string selectedValues_; ///< Tell whether that row is still the same configuration.
};

} // namespace lathe::ui
