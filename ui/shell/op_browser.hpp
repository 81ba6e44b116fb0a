// The ops that the worker knows, with their formulas: a list to search, and all about the selected one.
#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QPushButton;
class QTreeView;

namespace lathe {
struct OpInfo;
}

namespace lathe::ui {

class Runner;
class TableModel;

class OpBrowser : public QWidget {
    Q_OBJECT
public:
    /// `action` is the text of the button that chooses.
    OpBrowser(Runner& runner, const QString& action);

signals:
    void chosen(const lathe::OpInfo& op);

protected:
    void showEvent(QShowEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void list();
    void describe();
    void choose();
    /// Null when there is none.
    [[nodiscard]] const OpInfo* current() const;

    Runner& runner_;
    QLineEdit* query_;
    TableModel* model_;
    QTreeView* table_;
    QLabel* details_;
    QPushButton* choose_;
    std::vector<const OpInfo*> listed_;
};

} // namespace lathe::ui
