// What the inspector found in a launch, and what each line's accesses cost.
#pragma once

#include <QWidget>

class QLabel;
class QTreeView;

namespace lathe {
struct AccessFigures;
struct Finding;
struct Place;
} // namespace lathe

namespace lathe::ui {

class Inspections;
class TableModel;

/// "transpose.cl:8".
[[nodiscard]] QString placeText(const Place& place);

class FindingsPage : public QWidget {
    Q_OBJECT
public:
    explicit FindingsPage(Inspections& inspections);

signals:
    void placeChosen(const lathe::Place& place);
    void errorOpened(const lathe::Finding& finding);
    void figuresOpened(const lathe::AccessFigures& figures);

private:
    void refresh();
    void showSelected();
    void openFinding(int row);

    Inspections& inspections_;
    TableModel* findingModel_;
    TableModel* figureModel_;
    QTreeView* findings_;
    QTreeView* figures_;
    QLabel* message_;
    QWidget* detail_;
};

} // namespace lathe::ui
