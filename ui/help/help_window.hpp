// The manual in a window of its own, so that it can be read beside the work.
#pragma once

#include "../state/lane.hpp"
#include "manual.hpp"

#include <QWidget>

class QLineEdit;
class QTreeView;

namespace lathe::ui {

class PageView;
class TableModel;

class HelpWindow : public QWidget {
    Q_OBJECT
public:
    explicit HelpWindow(QWidget* owner);

    /// Takes a link as the pages write it: "tuning.md", "window.md#keys" or "#keys".
    void visit(const QString& link);
    [[nodiscard]] const QString& page() const { return page_; }

private:
    void listPages();
    void showPage();
    void follow(const QUrl& link);

    QLineEdit* search_;
    TableModel* model_;
    QTreeView* list_;
    PageView* view_;
    std::vector<ManualPage> pages_;
    QStringList listed_; ///< The file of each row.
    QString page_;
    QString anchor_;
    Lane reader_;
};

} // namespace lathe::ui
