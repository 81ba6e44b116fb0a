// The left of the Tune mode: parameters, restrictions, the search's settings, the live count, and the button that
// starts.
#pragma once

#include <QFrame>

class QLabel;
class QPushButton;

namespace lathe::ui {

class Form;
class Tuning;
class Workspace;

class SpacePanel : public QFrame {
public:
    SpacePanel(Workspace& workspace, Tuning& tuning);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void showCount();

    Workspace& workspace_;
    Tuning& tuning_;
    Form* form_;
    QLabel* count_;
    QLabel* countDetail_;
    QPushButton* start_;
    QPushButton* finish_;
    QPushButton* second_; ///< Starts over, or goes back to all of a recording.
};

} // namespace lathe::ui
