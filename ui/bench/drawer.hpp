// The drawer under the bench: the experiment's runs, its problems, and the log.
#pragma once

#include <lathe/source/diagnostic.hpp>

#include <QTabWidget>

class QPlainTextEdit;
class QPushButton;
class QTreeView;

namespace lathe {
struct Run;
struct RunSummary;
} // namespace lathe

namespace lathe::ui {

class TableModel;
class Workspace;

class Drawer : public QTabWidget {
    Q_OBJECT
public:
    explicit Drawer(Workspace& workspace);

    void goToProblem(bool next);
    /// Pins the selected run as the baseline of its device and size, or unpins it.
    void togglePin();

signals:
    void problemChosen(const lathe::Diagnostic& diagnostic);
    void comparisonWanted();
    /// Of the selected run's source.
    void restoreWanted();

private:
    /// Null when the run on show is not in the list.
    [[nodiscard]] const RunSummary* shownSummary() const;
    void listRuns();
    void markShownRun();
    void listProblems();
    void showLog(const Run* compiled);

    Workspace& workspace_;
    TableModel* runModel_;
    TableModel* problemModel_;
    QTreeView* runs_;
    QTreeView* problems_;
    QPlainTextEdit* log_;
    QPushButton* pin_;
    QPushButton* compare_;
    QPushButton* restore_;
    std::vector<Diagnostic> diagnostics_;
    bool marking_ = false;
};

} // namespace lathe::ui
