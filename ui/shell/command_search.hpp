// The sheet that finds a menu's command or a button of the page by a few of its letters, and runs it.
#pragma once

#include "sheet.hpp"

class QLineEdit;
class QMenuBar;
class QTreeView;

namespace lathe::ui {

class TableModel;

class CommandSearch : public Sheet {
public:
    CommandSearch(QWidget* window, const QMenuBar& menus, const QWidget& pages);

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void list();
    void trigger();

    const QMenuBar& menus_;
    const QWidget& pages_;
    QLineEdit* query_;
    TableModel* model_;
    QTreeView* table_;
    std::vector<QPointer<QObject>> listed_; ///< A menu may be filled again while they are on show.
};

} // namespace lathe::ui
