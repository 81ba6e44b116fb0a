// Steps through the requests that one warp makes on one line.
#pragma once

#include <QWidget>

#include <memory>

class QComboBox;
class QLabel;
class QSlider;

namespace lathe {
struct AccessFigures;
struct Place;
} // namespace lathe

namespace lathe::ui {

class ChartView;
class Inspections;
class RequestChart;

class WarpPage : public QWidget {
    Q_OBJECT
public:
    explicit WarpPage(Inspections& inspections);

    /// Shows the costliest request that the traced block makes there.
    void showWorst(const AccessFigures& figures);

signals:
    void placeChosen(const lathe::Place& place);

private:
    void onTraced();
    void redraw();

    Inspections& inspections_;
    QComboBox* site_;
    QComboBox* warp_;
    QSlider* request_;
    QLabel* requestText_;
    ChartView* view_;
    std::shared_ptr<const RequestChart> chart_;
};

} // namespace lathe::ui
