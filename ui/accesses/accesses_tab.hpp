// The Accesses tab: the inspector's findings, and its pictures of one block.
#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;
class QStackedWidget;

namespace lathe {
struct Place;
}

namespace lathe::ui {

class Inspections;
class Workspace;

class AccessesTab : public QWidget {
    Q_OBJECT
public:
    explicit AccessesTab(Workspace& workspace);

    [[nodiscard]] Inspections& inspections() const { return *inspections_; }

signals:
    void placeChosen(const lathe::Place& place);

private:
    [[nodiscard]] QWidget* makeResults();
    void refresh();
    void showNote(const QString& complaint);
    void traceTyped();

    Inspections* inspections_;
    QStackedWidget* states_;
    QLabel* empty_;
    QComboBox* launches_;
    QLineEdit* block_;
    QLabel* note_;
};

} // namespace lathe::ui
