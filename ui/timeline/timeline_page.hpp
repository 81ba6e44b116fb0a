// The Timeline mode: what is on show and its commands at the top, the lanes, and their summaries below.
#pragma once

#include "../state/lane.hpp"

#include <lathe/profiler/timeline.hpp>

#include <QFrame>

class QBoxLayout;
class QComboBox;
class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace lathe::ui {

class SummaryPanel;
class TimelineView;
class Traces;
class Workspace;

class TimelinePage : public QFrame {
    Q_OBJECT
public:
    TimelinePage(Workspace& workspace, Traces& traces);

    void find();
    void findNext(bool forward);
    void askToExport();

    [[nodiscard]] TimelineView& view() const { return *view_; }
    [[nodiscard]] SummaryPanel& summaries() const { return *summaries_; }
    [[nodiscard]] bool idle() const;

signals:
    void runWanted();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    QWidget* makeHeadline();
    QWidget* makeTools();
    QWidget* makeInvitation();
    void askToOpen();
    void refresh();
    void showHeadline();
    void showInvitation();
    void showProgress(double fraction, double secondsLeft);
    void listRuns();
    void offerJumps();
    void search();

    Workspace& workspace_;
    Traces& traces_;
    std::shared_ptr<const Timeline> shown_;
    TimelineView* view_;
    SummaryPanel* summaries_;
    QStackedWidget* body_;
    QLabel* title_;
    QLabel* status_;
    QLabel* remark_;
    QLabel* notes_;
    QComboBox* runs_;
    QPushButton* export_;
    QPushButton* close_;
    QBoxLayout* jumps_;
    QLineEdit* query_;
    QLabel* found_;
    QLabel* invitation_;
    QLabel* advice_;
    QWidget* offers_;
    QWidget* waiting_;
    QProgressBar* progress_;
    std::optional<bool> stepWanted_; ///< Forward or back, once the search under way has ended.
    Lane searcher_;
};

} // namespace lathe::ui
