// The sheet that charts an experiment's runs, and compares any two of them: their times and their sources.
#pragma once

#include "../shell/sheet.hpp"
#include "../state/lane.hpp"

#include <array>

class QComboBox;
class QLabel;
class QPlainTextEdit;
class QPushButton;

namespace lathe {
struct Run;
struct RunSummary;
} // namespace lathe

namespace lathe::ui {

class ChartView;
class Workspace;

class RunsSheet : public Sheet {
public:
    RunsSheet(QWidget* window, Workspace& workspace);

    /// Presents it with the run on show as the new one, and its baseline or else the run before it as the old.
    void offer();

private:
    void compare();
    void showComparison(const std::string& diff);

    Workspace& workspace_;
    std::vector<std::int64_t> ids_; ///< In the order of the pickers and of the chart's items.
    std::array<std::shared_ptr<const Run>, 2> runs_;
    ChartView* chart_;
    std::array<QComboBox*, 2> pickers_; ///< The old run's, and the new one's.
    std::array<QPushButton*, 2> restorers_;
    QLabel* verdict_;
    QLabel* detail_;
    QPlainTextEdit* diff_;
    Lane lane_;
};

} // namespace lathe::ui
