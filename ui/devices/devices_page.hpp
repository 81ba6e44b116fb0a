// The Devices mode: the processors of this machine and of others, their peaks, their properties and their ops.
#pragma once

#include <QWidget>

class QButtonGroup;
class QLabel;
class QLineEdit;
class QTabWidget;
class QTreeView;
class QVBoxLayout;

namespace lathe::ui {

class Runner;
class TableModel;

class DevicesPage : public QWidget {
    Q_OBJECT
public:
    explicit DevicesPage(Runner& runner);

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QTreeView* makeSearchedTable(TableModel* model, const QString& name);
    void listCards();
    void listDetails();

    Runner& runner_;
    QVBoxLayout* cards_;
    QVBoxLayout* hostCards_;
    QButtonGroup* badges_;
    QLabel* title_;
    QLineEdit* search_;
    QTabWidget* tabs_;
    TableModel* properties_;
    TableModel* ops_;
};

} // namespace lathe::ui
