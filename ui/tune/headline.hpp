// The top of the Tune mode: the best configuration in words, the search's progress, and what to do with the result.
#pragma once

#include <QFrame>

class QLabel;
class QMenu;
class QProgressBar;
class QPushButton;

namespace lathe::ui {

class Tuning;
class Workspace;

class Headline : public QFrame {
    Q_OBJECT
public:
    Headline(Workspace& workspace, Tuning& tuning);

    /// Shows the menu of formats.
    void offerExports();

private:
    [[nodiscard]] QMenu* makeExportMenu();
    void refresh();
    void showBest();

    Workspace& workspace_;
    Tuning& tuning_;
    QLabel* time_;
    QLabel* noise_;
    QLabel* gain_;
    QLabel* values_;
    QLabel* state_;
    QProgressBar* progress_;
    QPushButton* apply_;
    QPushButton* export_;
};

} // namespace lathe::ui
